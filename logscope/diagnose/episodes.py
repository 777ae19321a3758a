"""An episode is one process's unbroken cascade of errors."""

from collections.abc import Hashable

from logscope.knowledge import Clue
from logscope.parse import Event
from logscope.parse.times import seconds

LONGEST_PAUSE_SECONDS = 30
LONGEST_PAUSE_LINES = 40
MOST_CLUES = 1000

_NO_NUMBERS = str.maketrans("", "", "0123456789abcdef")


def likeness(clue: Clue) -> Hashable:
    """Equal for repeats: one rule with the same facts, or one message but for its numbers."""
    if clue.rule and clue.rule.text:
        return clue.rule.id, *clue.facts.values()
    return clue.code, clue.event.message.translate(_NO_NUMBERS), *clue.facts.values()


class Episode:
    def __init__(self, first: Event) -> None:
        self.stream = first.stream
        self.pid = first.pid
        self.overflow = 0
        self.last = first
        self._clues: dict[Hashable, Clue] = {}
        self._concluded = False  # by an exception or a verdict, so a new traceback is news

    @property
    def clues(self) -> list[Clue]:
        return list(self._clues.values())

    def admits(self, event: Event) -> bool:
        if event.opens and self._concluded:
            return False
        if event.time and self.last.time:
            return abs(seconds(event.time) - seconds(self.last.time)) <= LONGEST_PAUSE_SECONDS
        return event.line - self.last.line <= LONGEST_PAUSE_LINES

    def add(self, clue: Clue) -> None:
        self.last = clue.event
        self.pid = self.pid or clue.event.pid
        self._concluded |= clue.event.kind == "exception" or clue.role == "failure"
        key = likeness(clue), clue.event.level
        if known := self._clues.get(key):
            known.count += clue.count
        # Causes have room of their own, so that no flood of other errors crowds one out.
        elif len(self._clues) < MOST_CLUES * (2 if clue.role == "cause" else 1):
            self._clues[key] = clue
        else:
            self.overflow += 1
