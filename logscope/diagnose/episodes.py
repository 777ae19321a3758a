"""An episode is one process's unbroken cascade of errors."""

from collections.abc import Hashable

from logscope.knowledge import Match
from logscope.parse import Event
from logscope.parse.times import seconds

LONGEST_PAUSE_SECONDS = 30
LONGEST_PAUSE_LINES = 40
MOST_CLUES = 1000

_NO_NUMBERS = str.maketrans("", "", "0123456789abcdef")


def likeness(match: Match) -> Hashable:
    """Equal for repeats: one rule with the same facts, or one message but for its numbers."""
    if match.rule and match.rule.text:
        return match.rule.id, *match.facts.values()
    return match.code, match.event.message.translate(_NO_NUMBERS), *match.facts.values()


class Episode:
    def __init__(self, first: Event) -> None:
        self.stream = first.stream
        self.pid = first.pid
        self.overflow = 0
        self.last = first
        self._matches: dict[Hashable, Match] = {}
        self._concluded = False  # by an exception or a verdict, so a new traceback is news

    @property
    def matches(self) -> list[Match]:
        return list(self._matches.values())

    def admits(self, event: Event) -> bool:
        if event.opens and self._concluded:
            return False
        if event.time and self.last.time:
            return abs(seconds(event.time) - seconds(self.last.time)) <= LONGEST_PAUSE_SECONDS
        return event.line - self.last.line <= LONGEST_PAUSE_LINES

    def add(self, match: Match) -> None:
        self.last = match.event
        self.pid = self.pid or match.event.pid
        self._concluded |= match.event.kind == "exception" or match.role == "failure"
        key = likeness(match), match.event.level
        if known := self._matches.get(key):
            known.count += match.count
        # Causes have room of their own, so that no flood of other errors crowds one out.
        elif len(self._matches) < MOST_CLUES * (2 if match.role == "cause" else 1):
            self._matches[key] = match
        else:
            self.overflow += 1
