"""Walk the lines that a digest kept, as if the scan had just found them."""

from collections.abc import Iterator
from itertools import groupby

from logscope.scan.dull import DullLines
from logscope.scan.lines import Line
from logscope.scan.scanner import Block, Watched
from logscope.scan.watch import Watch


class StoredLines:
    def __init__(self, watch: Watch, lines: list[tuple[int, str, int]]) -> None:
        self.horizon = self.count = 0
        self.full = ""
        self.dull = DullLines()
        self.more: tuple[str, ...] = ()
        self._watch = watch
        self._lines = lines

    def of(self, chunks: Iterator[bytes]) -> Iterator[Line]:
        """A digest's source has no chunks."""
        for _, unbroken in groupby(enumerate(self._lines), lambda pair: pair[1][0] - pair[0]):
            lines = [Line(*line) for _, line in unbroken]
            data = "".join(f"\n{line.text}" for line in lines).encode(errors="replace")
            marks = Watched(self._watch.triggers).marks_in(data)
            self._watch.add(lines[0].number - 1, Block(data, len(lines), [], False, marks))
            yield from (line for line in lines if line.repeats)
        self._watch.end_file()
