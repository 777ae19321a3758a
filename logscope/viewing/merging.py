"""Walk the lines of many logs in time order, either way from any place, with no index of them."""

import heapq
import threading
from bisect import bisect_left
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import stringzilla

from logscope.knowledge import Library
from logscope.scan.cleaning import cleaned
from logscope.scan.scanner import line_end
from logscope.viewing.filters import Filter
from logscope.viewing.logs import Log

LONGEST_LINE_BYTES = 1 << 14
_CELL_BYTES, _SMALL_CELL_BYTES, _MANY_LOGS = 1 << 17, 1 << 13, 32
_TIME_SOUGHT_BYTES = 1 << 16


class Cancelled(Exception):
    pass


class Row(NamedTuple):
    time: float  # on the job's clock; a line with none has that of the line above
    log: int
    start: int
    number: int
    text: str


class Merger:
    """A log is read by cells. Each line belongs to the cell in which it begins."""

    def __init__(self, logs: list[Log], library: Library, cancel: threading.Event) -> None:
        self.logs = logs
        self._library, self._cancel = library, cancel
        self._size = _SMALL_CELL_BYTES if len(logs) > _MANY_LOGS else _CELL_BYTES
        self._filter = Filter()
        self._empty: set[tuple[int, int]] = set()  # cells that the filter has ruled out

    def rows(self, places: list[int], wanted: Filter, backward: bool = False) -> Iterator[Row]:
        """The merged rows, starting from a byte offset in each log."""
        each = [self._rows_of(number, at, wanted, backward) for number, at in enumerate(places)]
        return heapq.merge(*each, key=lambda row: row[:2], reverse=backward)

    def row_at(self, log: int, number: int) -> Row | None:
        at = self.logs[log].offset_of(number)
        after = self._rows_of(log, at, Filter(), False)
        return next(after, None) or next(self._rows_of(log, at, Filter(), True), None)

    def places_at(self, row: Row) -> list[int]:
        """Where each log is at that row's time."""
        return [row.start if n == row.log else self._place(n, row) for n in range(len(self.logs))]

    def _place(self, number: int, row: Row) -> int:
        log = self.logs[number]

        def key(cell: int) -> tuple[float, int]:
            return self._time_at(log, cell * self._size), number

        cells = range(log.start // self._size, -(-log.size // self._size))
        first = cells[max(bisect_left(cells, row[:2], key=key) - 1, 0)] if cells else 0
        rows = self._rows_of(number, first * self._size, Filter(), False)
        if key(first)[0] == inf:  # a log with no times comes whole, after the others
            return log.size if (inf, number) < row[:2] else 0
        return next((one.start for one in rows if one[:2] > row[:2]), log.size)

    def _rows_of(self, number: int, place: int, wanted: Filter, backward: bool) -> Iterator[Row]:
        spans = wanted.spans(self.logs[number])
        for start, end in reversed(spans) if backward else spans:
            start, end = (start, min(end, place)) if backward else (max(start, place), end)
            cells = range(start // self._size, -(-end // self._size)) if start < end else range(0)
            for cell in reversed(cells) if backward else cells:
                if self._cancel.is_set():
                    raise Cancelled
                rows = [row for row in self._cell(number, cell, wanted) if start <= row.start < end]
                yield from reversed(rows) if backward else rows

    def _cell(self, index: int, cell: int, wanted: Filter) -> Iterator[Row]:
        if wanted not in (self._filter, Filter()):
            self._filter, self._empty = wanted, set()
        if wanted == self._filter and (index, cell) in self._empty:
            return
        log, base = self.logs[index], cell * self._size - 1
        # From one byte before, so that each of its lines follows a newline.
        data = b"\n" * (not cell) + log.read(max(base, 0), base + self._size + LONGEST_LINE_BYTES)
        number, previous, time = 0, -1, inf
        for start, end in self._lines(data, wanted.hits_in(log, data, self._library)):
            line = cleaned(data[start : min(end, start + LONGEST_LINE_BYTES)])
            text = line.decode(errors="replace").lstrip("\ufeff").rstrip()
            if not (text and wanted.admits(log, text, self._library)):
                continue
            if number:
                number += stringzilla.count(data, b"\n", previous, start)
            number = number or log.number_at(base + start)
            if len(self.logs) > 1:
                if own := log.moment_of(text):
                    time = own
                elif start - previous > 2:
                    time = self._time_at(log, base + start)
            previous = end
            yield Row(time, index, base + start, number, text)
        if not number and wanted == self._filter:
            self._empty.add((index, cell))

    def _lines(self, data: bytes, hits: Iterator[int] | None) -> Iterator[tuple[int, int]]:
        end = data.find(b"\n", 0, self._size)
        while hits is None and 0 <= end < min(self._size, len(data)):
            yield end + 1, (end := line_end(data, end + 1))
        for at in hits if hits and end >= 0 else ():
            if at > end:
                if (start := data.rfind(b"\n", 0, at) + 1) > self._size:
                    return
                yield start, (end := line_end(data, at))

    def _time_at(self, log: Log, offset: int) -> float:
        """The time of the nearest line that has one, looking above first and then below."""
        for size in (1 << 10, _TIME_SOUGHT_BYTES):
            above = log.read(max(offset - size, 0), offset).split(b"\n")[offset > size :]
            if moment := _first_time(log, above[-2::-1]):
                return moment
        return _first_time(log, log.read(offset, offset + _TIME_SOUGHT_BYTES).split(b"\n")) or inf


def _first_time(log: Log, lines: list[bytes]) -> float:
    moments = (log.moment_of(line[:400].decode(errors="replace")) for line in lines if b":" in line)
    return next(filter(None, moments), 0)
