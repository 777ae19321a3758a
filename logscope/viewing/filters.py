"""Which lines to show. Literals rule out most of a log, so that few lines are parsed."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import stringzilla

from logscope.knowledge import Library, recognise
from logscope.parse import Event, parse_alone
from logscope.parse.filenames import is_cann_log
from logscope.parse.prefixes import labelled_rank
from logscope.reading.sources import scanner_for
from logscope.tables.events import LEVELS, WARNING_TRIGGERS, level_of
from logscope.viewing.logs import Log
from logscope.viewing.steps import Step


class Parsed(NamedTuple):
    event: Event
    level: str
    rank: int | None
    code: str


@lru_cache(maxsize=1024)
def parsed(file: str, text: str, library: Library) -> Parsed:
    event = next(parse_alone(file, 1, text), Event(file, 1, text, text))
    match = recognise(event, library)
    code = (match and match.code) or event.code
    return Parsed(event, level_of(event, match), labelled_rank(event), code)


class Filter(NamedTuple):
    level: str = "info"  # and those above it
    rank: int | None = None
    module: str = ""
    step: Step | None = None
    text: str = ""  # case is ignored unless it has a capital

    def spans(self, log: Log) -> list[tuple[int, int]]:
        """The bytes that may hold such lines."""
        if self.rank is not None and log.origin.rank not in (None, self.rank):
            return []
        if not self.step:
            return [(log.start, log.size)]
        spans = self.step.spans if self.step.file == log.name else ()
        return [(log.offset_of(first), log.offset_of(last + 1)) for first, last in spans]

    def hits_in(self, log: Log, data: bytes, library: Library) -> Iterator[int] | None:
        """A place in each line that may fit; None if any line may."""
        if self.text:
            return _places(data.lower() if self.text.islower() else data, self.text)
        if self.level != "info" and not is_cann_log(log.name):
            more = WARNING_TRIGGERS if self.level == "warning" else ()
            hits = scanner_for(library, more, exact=True).hits_in(data, only_records=False)
            return (start for _, start, _, _ in hits)
        if self.level == "error":
            return _places(data, "[ERROR]")
        if self.module:
            return _places(data, f"] {self.module}(")
        if self.level == "warning":
            return iter(sorted([*_places(data, "[ERROR]"), *_places(data, "[WARNING]")]))
        if self.rank is not None and log.origin.rank is None:
            return _places(data, f"{self.rank}")
        return None

    def admits(self, log: Log, text: str, library: Library) -> bool:
        by_label = self.rank is not None and log.origin.rank is None
        if self.level == "info" and not (self.module or by_label):
            return True
        line = parsed(log.name, text, library)
        return (
            LEVELS.index(line.level) <= LEVELS.index(self.level)
            and self.module in ("", line.event.module)
            and (not by_label or line.rank == self.rank)
        )


def _places(data: bytes, literal: str) -> Iterator[int]:
    text, sought, at = stringzilla.Str(data), literal.encode(), 0
    while (at := text.find(sought, at)) >= 0:
        yield at
        at += len(sought)
