"""Each source as bytes that can be read from anywhere: its own file, or else a temporary copy."""

import os
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass, field

import stringzilla

from logscope.ranks.members import Origin
from logscope.sources import Source
from logscope.sources.chunks import Chunks

_BYTES_BETWEEN_MARKS = 1 << 18


@dataclass
class Log:
    name: str
    parts: list[tuple[int, str]]  # where each file of a rotated log begins, and its path
    size: int = 0
    lines: int = 0
    origin: Origin = field(default_factory=Origin)
    marks: list[tuple[int, int]] = field(default_factory=list)  # offsets, and the lines before them

    @property
    def start(self) -> int:
        return self.parts[0][0]

    def read(self, start: int, end: int) -> bytes:
        """What is gone reads as spaces, so that offsets hold."""
        end, pieces = min(end, self.size), []
        ends = [*(begin for begin, _ in self.parts[1:]), self.size]
        for (begin, path), stop in zip(self.parts, ends, strict=True):
            if (size := min(end, stop) - max(start, begin)) > 0:
                data = b""
                with suppress(OSError), open(path, "rb", buffering=0) as file:
                    data = os.pread(file.fileno(), size, max(start - begin, 0))
                pieces.append(data if len(data) == size else data.ljust(size - 1) + b"\n")
        return b" " * max(self.start - start, 0) + b"".join(pieces)

    def number_at(self, offset: int) -> int:
        """Of the line that holds it."""
        start, before = self.marks[max(bisect_right(self.marks, (offset, self.lines)) - 1, 0)]
        count: int = stringzilla.count(self.read(start, offset), b"\n")
        return before + count + 1

    def offset_of(self, number: int) -> int:
        at = max(bisect_left(self.marks, number - 1, key=lambda mark: mark[1]) - 1, 0)
        start, before = self.marks[at]
        end = self.marks[at + 1][0] if at + 1 < len(self.marks) else self.size
        *skipped, rest = self.read(start, end).split(b"\n", number - 1 - before)
        return end - len(rest) if len(skipped) == number - 1 - before else end


class Recorder:
    """Taps the sources as they are diagnosed, which spares reading them twice."""

    def __init__(self, folder: str) -> None:
        self.logs: dict[str, Log] = {}
        self._folder = folder

    def tap(self, source: Source) -> Source:
        copy = "" if source.on_disk else os.path.join(self._folder, str(len(self.logs)))
        log = self.logs.setdefault(source.name, Log(source.name, [(0, copy or source.name)]))
        if source.stored:
            for _ in self._recorded(log, _with_gaps(source.stored.lines), copied=True):
                pass
            return source
        return source._replace(chunks=self._recorded(log, source.chunks, bool(copy)))

    def _recorded(self, log: Log, chunks: Chunks, copied: bool) -> Chunks:
        with open(log.parts[0][1] if copied else os.devnull, "ab") as copy:
            for chunk in chunks:
                if not log.marks or log.size - log.marks[-1][0] >= _BYTES_BETWEEN_MARKS:
                    log.marks.append((log.size, log.lines))
                log.size += len(chunk)
                log.lines += stringzilla.count(chunk, b"\n")
                if copied:
                    copy.write(chunk)
                yield chunk


def _with_gaps(lines: list[tuple[int, str, int]]) -> Chunks:
    """A digest's lines, with an empty one for each that it lacks."""
    previous = 0
    for number, text, _ in lines:
        yield from (b"\n" * min(number - n - 1, 1 << 20) for n in range(previous, number, 1 << 20))
        yield text.replace("\n", " ").encode(errors="replace") + b"\n"
        previous = number
