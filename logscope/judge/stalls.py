"""Trouble with no error line: a state that a process keeps reporting, and never leaves."""

from collections.abc import Iterator

from logscope.candidates import Candidate
from logscope.knowledge import Match, Rule
from logscope.parse.prefixes import labelled_rank, read_prefix
from logscope.structure import Scope

_MOST_OPEN = 1024


def _is_over(rule: Rule, text: str) -> bool:
    return rule.ends_at(text) and not rule.search(text)


class Stalls:
    def __init__(self) -> None:
        self.triggers: tuple[str, ...] = ()  # of the lines that would end an open stall
        self._open: dict[Rule, dict[str, Candidate]] = {}  # by stream

    def add(self, match: Match, scope: Scope) -> None:
        assert match.rule
        if match.rule not in self._open:
            self._open[match.rule] = {}
            self._update()
        streams = self._open[match.rule]
        if stall := streams.get(match.event.stream):
            stall.count += match.count
            stall.latest = match
        elif len(streams) < _MOST_OPEN:
            streams[match.event.stream] = Candidate(match, scope)

    def see(self, text: str) -> bool:
        """End the stalls that the line shows to be over, and say whether there were any."""
        text = text.rstrip().rpartition("\r")[2]  # of a progress bar, only its latest state
        ended = [rule for rule in self._open if _is_over(rule, text)]
        for rule in ended:
            self._open[rule].pop(read_prefix(text).stream, None)
            if rule.any_process or not self._open[rule]:
                del self._open[rule]
                self._update()
        return bool(ended)

    def see_bar(self, line: int, text: str) -> None:
        """Recount the stalls in a progress bar's line, from its last healthy update on."""
        writes = text.rstrip().split("\r")[::-1]
        for rule, streams in self._open.items():
            ends = (n for n, one in enumerate(writes) if _is_over(rule, one))
            if (since := next(ends, None)) is not None:
                for stall in streams.values():
                    if stall.latest.event.line == line:
                        stall.count = sum(bool(rule.search(one)) for one in writes[:since])

    def candidates(self) -> Iterator[Candidate]:
        lasting = {
            rule: stalls
            for rule, streams in self._open.items()
            if (stalls := [stall for stall in streams.values() if stall.count >= rule.lasts])
        }
        for rule, stalls in lasting.items():
            if any(map(rule.yields_to, lasting)):
                continue
            first, latest = stalls[0], stalls[0].latest
            ranks = sorted(
                {r for one in stalls if (r := labelled_rank(one.root.event)) is not None}
            )
            first.severity = "warning"
            first.support = [latest] if latest is not first.root else []
            first.root.facts = latest.facts
            first.more_facts = {"times": str(first.count), "first_line": str(first.root.event.line)}
            first.more_facts |= {"rank": ", ".join(map(str, ranks))} if ranks else {}
            first.count = 1
            yield first

    def _update(self) -> None:
        self.triggers = tuple({one: None for rule in self._open for one in rule.until_triggers})
