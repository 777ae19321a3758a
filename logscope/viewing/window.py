"""The few hundred rows around the cursor, with runs of alike lines folded."""

import re
from collections.abc import Hashable, Iterator
from itertools import groupby, islice
from typing import Literal

from logscope.parse.prefixes import read_prefix
from logscope.viewing.filters import Filter
from logscope.viewing.merging import Merger, Row

Entry = list[Row]  # a line, and the repeats that are folded under it
Search = Literal["found", "wrapped", "not-found"]

_FEWEST_FOLDED, _MOST_FOLDED = 4, 200
_LONGEST_HEADER = 120
_WRITER = r"[A-Z]\(\d+[,:]|(?i:\brank)\W{0,2}\d+"
_FURTHEST_FROM_ANCHOR = 200


def _shape(row: Row) -> Hashable:
    """Equal for lines of one process that differ only in their numbers."""
    writer = read_prefix(row.text[:_LONGEST_HEADER]).stream, *re.findall(_WRITER, row.text)
    return row.log, writer, re.sub(r"0x[\da-f]+|\d+", "", row.text)


class Window:
    """Entries are numbered from an anchor, and those above it are negative."""

    def __init__(self, merger: Merger) -> None:
        self.merger = merger
        self.filter = Filter()
        self.cursor = self._top = 0
        self._unfolded: set[Hashable] = set()
        self._anchor([0] * len(merger.logs))

    @property
    def row(self) -> Row | None:
        entry = self._entry(self.cursor)
        return entry[0] if entry else None

    @property
    def at_end(self) -> bool:
        return not self._entry(self.cursor + 1)

    def frame(self, height: int) -> tuple[list[Entry], int]:
        """What is on the screen, and the cursor's place in it."""
        self._top = min(max(self._top, self.cursor - height + 1), self.cursor)
        while not self._entry(self._top) and self._top < self.cursor:
            self._top += 1
        while not self._entry(self._top + height - 1) and self._entry(self._top - 1):
            self._top -= 1
        entries = map(self._entry, range(self._top, self._top + height))
        return list(filter(None, entries)), self.cursor - self._top

    def move(self, entries: int) -> None:
        step = 1 if entries > 0 else -1
        for _ in range(abs(entries)):
            if not self._entry(self.cursor + step):
                break
            self.cursor += step
        if abs(self.cursor) > _FURTHEST_FROM_ANCHOR:
            self._anchor(self._places_at_cursor(), self.cursor - self._top)

    def go_to(self, row: Row | None, above: int | None = None) -> None:
        """Put the cursor on the row, with `above` entries over it; by default as many as now."""
        places = self.merger.places_at(row) if row else [0] * len(self.merger.logs)
        self._anchor(places, self.cursor - self._top if above is None else above)
        self.cursor -= not self._entry(0) and bool(self._entry(-1))

    def go_to_end(self, last: bool) -> None:
        self._anchor([log.size * last for log in self.merger.logs])
        self.cursor -= last and bool(self._entry(-1))

    def find(self, wanted: Filter, backward: bool, above: int) -> Search:
        """From the cursor on, and then from the other end."""
        if not (entry := self._entry(self.cursor)):
            return "not-found"
        here = entry[0 if backward or wanted.text else -1]  # a search looks inside a fold
        places = self.merger.places_at(here)
        places[here.log] += not backward
        ahead = next(self.merger.rows(places, wanted, backward), None)
        ends = [log.size * backward for log in self.merger.logs]
        if found := ahead or next(self.merger.rows(ends, wanted, backward), None):
            self.go_to(found, above)
        return "found" if ahead else "wrapped" if found else "not-found"

    def set_filter(self, wanted: Filter, row: Row | None) -> None:
        self.filter = wanted
        self.go_to(row)

    def toggle_fold(self) -> None:
        if row := self.row:
            self._unfolded ^= {_shape(row)}
            self.go_to(row)

    def _anchor(self, places: list[int], above: int = 0) -> None:
        self._places, self.cursor, self._top = places, 0, -above
        self._loaded: dict[bool, list[Entry]] = {False: [], True: []}
        self._more = {
            backward: self._entries(self.merger.rows(places, self.filter, backward), backward)
            for backward in (False, True)
        }

    def _places_at_cursor(self) -> list[int]:
        """Each log's exact offset at the cursor, so that scrolling on skips and repeats nothing."""
        places, backward = list(self._places), self.cursor < 0
        for entry in self._loaded[backward][: abs(self.cursor)]:
            for row in reversed(entry) if backward else entry:
                places[row.log] = row.start + (not backward)
        return places

    def _entry(self, index: int) -> Entry | None:
        backward, at = index < 0, ~index if index < 0 else index
        loaded = self._loaded[backward]
        loaded += islice(self._more[backward], max(at + 1 - len(loaded), 0))
        return loaded[at] if at < len(loaded) else None

    def _entries(self, rows: Iterator[Row], backward: bool) -> Iterator[Entry]:
        for shape, alike in groupby(rows, _shape):
            while run := list(islice(alike, 1 if shape in self._unfolded else _MOST_FOLDED)):
                if len(run) < _FEWEST_FOLDED:
                    yield from ([row] for row in run)
                elif backward:  # the last of a run stays in sight, since it has the latest values
                    yield from (run[:1], run[:0:-1])
                else:
                    yield from (run[:-1], run[-1:])
