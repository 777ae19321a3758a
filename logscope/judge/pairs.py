"""Pair a node's faults with the lines that clear them, however far apart and in either order."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from logscope.candidates import Candidate
from logscope.judge.roots import candidates_of
from logscope.knowledge import Match
from logscope.parse.times import moment_in
from logscope.structure import Scope

_MOST_FAULTS, _MOST_CHANGES = 2000, 64  # a fault keeps its earliest and latest changes


class Pairs:
    def __init__(self) -> None:
        self._changes: defaultdict[Hashable, list[tuple[Match, Scope]]] = defaultdict(list)

    def add(self, match: Match, scope: Scope) -> bool:
        """False if there is no room."""
        assert match.rule
        raised_by = match.rule.clears[0] if match.role == "recovery" else match.rule.id
        key = raised_by, *(match.facts.get(name, "").lower() for name in match.rule.pairs)
        if key not in self._changes and len(self._changes) >= _MOST_FAULTS:
            return False
        (changes := self._changes[key]).append((match, scope))
        if len(changes) > _MOST_CHANGES:
            del changes[_MOST_CHANGES // 2]
        return True

    def candidates(self) -> Iterator[Candidate]:
        for changes in self._changes.values():
            times = {match: moment_in(match.event.text) for match, _ in changes}
            if all(times.values()):
                if times[changes[0][0]] > times[changes[-1][0]]:
                    changes.reverse()  # newest first, also within one second
                changes.sort(key=lambda change: times[change[0]])
            open_faults: list[Candidate] = []
            for match, scope in changes:
                if match.role != "recovery":
                    open_faults += _raised(match, scope)
                    continue
                for fault in open_faults:
                    _clear(fault, match, times[match] - times[fault.root])
                yield from open_faults
                open_faults = []
            yield from open_faults


def _raised(match: Match, scope: Scope) -> list[Candidate]:
    candidates = candidates_of([match], scope)
    for candidate in candidates:
        candidate.severity = "error" if match.role == "cause" else "warning"
    return candidates


def _clear(fault: Candidate, clearing: Match, seconds: float) -> None:
    """Demote a cleared fault, unless it lasted longer than its rule tolerates."""
    assert fault.rule
    fault.support.append(clearing)
    if fault.rule.tolerated_seconds and seconds > fault.rule.tolerated_seconds:
        fault.more_facts["seconds"] = str(round(seconds))
    else:
        fault.demote("host.cleared", line=str(clearing.event.line))
