"""Walk a stream's hits, and the lines after those that matter."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from logscope.scan.blocks import cut_blocks
from logscope.scan.scanner import HEADER_MARK, Block, Scanner, line_end
from logscope.scan.watch import Watch

_EDGE_BYTES = 8192


class Line(NamedTuple):
    number: int  # 1-based, as grep -n counts
    text: str
    repeats: int = 1
    hit: bool = True  # as opposed to only following one


class Lines:
    """Yields each line that holds a trigger, and each up to `horizon`, which the reader moves."""

    def __init__(
        self, scanner: Scanner, watch: Watch, chunks: Iterator[bytes], only_records: bool
    ) -> None:
        self._watch = watch
        self.horizon = 0
        self.size = 0
        self._blocks = scanner.scan(cut_blocks(chunks), only_records)
        self._head = self._tail = b""

    def __iter__(self) -> Iterator[Line]:
        before = 0
        for block in self._blocks:
            self._head = self._head or block.data[:_EDGE_BYTES]
            self._tail = self._tail[-_EDGE_BYTES:] + block.data[-_EDGE_BYTES:]
            self._watch.add(before, block)
            number = end = 0
            for hit_number, start, hit_end, repeats in block.hits:
                if before + number < self.horizon:
                    yield from self._follow(block, before + number, end, start - 1)
                number, end = hit_number, hit_end
                yield Line(before + number, _decode(block.data[start:end]), repeats)
            yield from self._follow(block, before + number, end, len(block.data))
            before += block.lines
            self.size += len(block.data)
        self._watch.end_file()

    def edges(self) -> tuple[str, str]:
        """The text at the start and at the end of a stream that has been read."""
        return _decode(self._head), _decode(self._tail)

    def _follow(self, block: Block, number: int, end: int, stop: int) -> Iterator[Line]:
        if block.data[end : end + 1] != b"\n":
            end = line_end(block.data, end)
        while number < self.horizon and end < stop:
            number, start, end = number + 1, end + 1, line_end(block.data, end + 1)
            text = block.data[start:end]
            # Another record is either quiet or counted as a repeat, unless every line is wanted.
            if block.only_records and HEADER_MARK in text and self.horizon < sys.maxsize:
                return
            yield Line(number, _decode(text), 1, False)


def _decode(data: bytes) -> str:
    return data.decode(errors="replace")
