"""Each source as bytes that can be read from anywhere: its own file, or else a temporary copy."""

import os
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass, field

import stringzilla

from logscope.parse.stamps import find_stamp
from logscope.ranks.members import Origin
from logscope.sources import Source
from logscope.sources.chunks import Chunks

_BYTES_BETWEEN_MARKS = 1 << 18
_MOST_COPIED_BYTES = 1 << 27  # of followed files, in all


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

    @property
    def is_copy(self) -> bool:
        return self.parts[-1][1] != self.name

    def moment_of(self, text: str) -> float:
        """The time of a line of this log, on the job's clock; 0 if the line has none."""
        moment = find_stamp(text, self.origin.near)[0]
        return moment and moment - self.origin.skew

    def lies_in(self, parts: list[tuple[int, int, str]]) -> None:
        """Set the files of a rotated log, each as (bytes before, lines before, path).

        Some may be gone.
        """
        gone = [number for number, part in enumerate(parts[:-1]) if not os.path.exists(part[2])]
        parts = parts[gone[-1] + 1 :] if gone else parts
        self.parts = [(offset, path) for offset, _, path in parts]
        self.marks = [parts[0][:2], *(mark for mark in self.marks if mark[0] > self.start)]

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
        gone = max(min(self.start, end) - start, 0)
        return (b"\n".rjust(gone) if gone else b"") + b"".join(pieces)

    def number_at(self, offset: int) -> int:
        """The number of the line that holds the offset."""
        start, before = self.marks[max(bisect_right(self.marks, (offset, self.lines)) - 1, 0)]
        count: int = stringzilla.count(self.read(start, offset), b"\n")
        return before + count + 1

    def offset_of(self, number: int) -> int:
        at = max(bisect_left(self.marks, number - 1, key=lambda mark: mark[1]) - 1, 0)
        start, before = self.marks[at]
        if number <= before:  # that line is gone
            return start
        end = self.marks[at + 1][0] if at + 1 < len(self.marks) else self.size
        *skipped, rest = self.read(start, end).split(b"\n", number - 1 - before)
        return end - len(rest) if len(skipped) == number - 1 - before else end


class Recorder:
    """Taps the sources as they are diagnosed, which spares reading them twice."""

    def __init__(self, folder: str, following: bool = False) -> None:
        """A followed file may be emptied at any time, so it is copied too while there is room."""
        self.logs: dict[str, Log] = {}
        self._folder = folder
        self._room = _MOST_COPIED_BYTES * following

    def tap(self, source: Source) -> Source:
        copied = self._room > 0 or not source.on_disk
        path = os.path.join(self._folder, str(len(self.logs))) if copied else source.name
        log = self.logs.setdefault(source.name, Log(source.name, [(0, path)]))
        if source.stored:
            for _ in self._recorded(log, _with_gaps(source.stored.lines), on_disk=False):
                pass
            return source
        return source._replace(chunks=self._recorded(log, source.chunks, source.on_disk))

    def _recorded(self, log: Log, chunks: Chunks, on_disk: bool) -> Chunks:
        for chunk in chunks:
            if on_disk and log.is_copy:
                self._room -= len(chunk)
                log.parts = log.parts if self._room >= 0 else [(0, log.name)]
            if log.is_copy:
                # A line with no end yet may have been written here already.
                with open(os.open(log.parts[0][1], os.O_WRONLY | os.O_CREAT, 0o600), "wb") as copy:
                    copy.seek(log.size)
                    copy.write(chunk)
            if not log.marks or log.size - log.marks[-1][0] >= _BYTES_BETWEEN_MARKS:
                log.marks.append((log.size, log.lines))
            log.size += len(chunk)
            log.lines += stringzilla.count(chunk, b"\n")
            yield chunk


def _with_gaps(lines: list[tuple[int, str, int]]) -> Chunks:
    """A digest's lines, with an empty one for each that it lacks."""
    previous = 0
    for number, text, _ in lines:
        yield from (b"\n" * min(number - n - 1, 1 << 20) for n in range(previous, number, 1 << 20))
        yield text.replace("\n", " ").encode(errors="replace") + b"\n"
        previous = number
