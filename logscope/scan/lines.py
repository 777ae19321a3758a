"""Walk a stream's hits, and the lines after those that matter."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import stringzilla

from logscope.scan.blocks import cut_blocks
from logscope.scan.dull import DullLines
from logscope.scan.encodings import encoded
from logscope.scan.joining import join_split_lines
from logscope.scan.scanner import HEADER_MARK, LONGEST_TRIGGER, Block, Scanner, line_end
from logscope.scan.searches import search_for
from logscope.scan.watch import Watch
from logscope.scan.wrapping import join_wrapped_lines

_EDGE_BYTES = 8192
_FIRST_WINDOW_BYTES = 1024


class Line(NamedTuple):
    number: int  # 1-based, as grep -n counts
    text: str
    repeats: int = 1
    hit: bool = True  # False for a line that holds no constant trigger


class Lines:
    """Yields each line that holds a trigger, and each up to `horizon`, which the reader moves.

    The reader may also name `more` triggers, which count in a console from the next line on.
    """

    def __init__(self, scanner: Scanner, watch: Watch, only_records: bool) -> None:
        self._scanner, self._watch, self._only_records = scanner, watch, only_records
        self.horizon = 0
        self.more: tuple[str, ...] = ()
        self.full = ""  # the header, up to the second, of records that a full cascade only counts
        self.dull = DullLines()
        self.passed_over = 0
        self.count = self.size = 0  # lines and bytes so far
        self.undecoded: tuple[int, str] | None = None  # a line with a trigger, and its encoding
        self._absent: tuple[str, ...] | None = None
        self._head = self._tail = b""

    def of(self, chunks: Iterator[bytes]) -> Iterator[Line]:
        """A stream that grows may be given in parts, each of whole lines."""
        blocks = cut_blocks(chunks)
        if not self._only_records:
            blocks = join_split_lines(blocks)
            blocks = blocks if self.size else join_wrapped_lines(blocks, self._scanner.words)
        for block in self._scanner.scan(blocks, self._only_records):
            self._head = self._head or block.data[:_EDGE_BYTES]
            self._tail = self._tail[-_EDGE_BYTES:] + block.data[-_EDGE_BYTES:]
            self._watch.add(self.count, block)
            yield from (self._walk_varied if block.varied else self._walk)(block, self.count)
            self.count += block.lines
            self.size += len(block.data)
        self._watch.end_file()

    def edges(self) -> tuple[str, str]:
        """The text at the start and at the end of a stream that has been read."""
        return _decode(self._head), _decode(self._tail)

    def _walk(self, block: Block, before: int) -> Iterator[Line]:
        data, sought = block.data, self.more
        # A block that opens in the middle of a line has no line of its own until that one ends.
        number, end = 0, 0 if data.startswith(b"\n") else line_end(data, 0)
        at = -1  # where the next of `sought` is
        for hit_number, start, hit_end, repeats in (*block.hits, (0, len(data) + 1, 0, 0)):
            while end + 1 < start:
                if before + number < self.horizon:
                    number, first, end = number + 1, end + 1, line_end(data, end + 1)
                    text = data[first:end]
                    # Another record is quiet or counted as a repeat, unless every line is wanted.
                    if block.only_records and HEADER_MARK in text and self.horizon < sys.maxsize:
                        break
                    yield Line(before + number, _decode(text), 1, False)
                    continue
                if at < end or sought is not self.more:
                    # What a whole block lacked, the next is searched for in one go.
                    size = len(data) if self._absent is self.more else _FIRST_WINDOW_BYTES
                    sought = self.more
                    at = sys.maxsize if block.only_records else _find(sought, data, end, size)
                    self._absent = sought if at == sys.maxsize and not end else None
                if at + 1 >= start:
                    break
                first = data.rfind(b"\n", 0, at + 1) + 1
                number += stringzilla.count(data, b"\n", end, first)
                end = line_end(data, at + 1)
                yield Line(before + number, _decode(data[first:end]), 1, False)
            if repeats:
                number, end, text = hit_number, hit_end, data[start:hit_end]
                if before + number > self.horizon and self.dull.holds(text):
                    continue
                line = Line(before + number, _decode(text), repeats)
                if not self.undecoded and ("\ufffd" in line.text or "\0" in line.text):
                    self._check_encoding(line.number, text)
                yield line

    def _walk_varied(self, block: Block, before: int) -> Iterator[Line]:
        """Yield each line, but skip to the hits once all the rest belong to a full cascade."""
        data, number, end, tried = block.data, 0, 0, ""
        while number < block.lines:
            if self.full and self.full != tried:
                left, tried = block.lines - number, self.full
                if stringzilla.count(data, f"\n{tried[:-2]}".encode(), end) == left:
                    hits = [hit for hit in block.hits if number < hit[0] < block.lines]
                    yield from (Line(before + n, _decode(data[a:b])) for n, a, b, _ in hits)
                    yield Line(before + block.lines, _decode(data.rpartition(b"\n")[2]))
                    self.passed_over += left - len(hits) - 1
                    return
            number, start, end = number + 1, end + 1, line_end(data, end + 1)
            yield Line(before + number, _decode(data[start:end]))

    def _check_encoding(self, number: int, line: bytes) -> None:
        names = (
            name for trigger, name in self._scanner.misread.items() if encoded(trigger) in line
        )
        self.undecoded = next(((number, name) for name in names), None)


def _find(triggers: tuple[str, ...], data: bytes, start: int, size: int) -> int:
    """Search in growing windows, since the triggers may change long before the block ends."""
    while triggers and start < len(data):
        part = data[start : start + size + LONGEST_TRIGGER]
        if found := search_for(triggers, True)(part):
            return start + found[0][1]
        start, size = start + size, size * 4
    return sys.maxsize


def _decode(data: bytes) -> str:
    return data.decode(errors="replace")
