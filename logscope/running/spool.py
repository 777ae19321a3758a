"""Keep a console of any length in bounded space: its head, its tail, and its line numbers."""

import io
import tempfile
import threading
from dataclasses import dataclass
from typing import IO

import stringzilla

from logscope.sources.chunks import CHUNK_BYTES, Chunks

PART_BYTES = 32 << 20
PART_BYTES_IN_MEMORY = 2 << 20
# The first part, and the last two: the very last may have only just been started.
_MOST_PARTS = 3


@dataclass
class _Part:
    file: IO[bytes]
    room: int
    size: int = 0
    lines: int = 0


class Spool:
    """The parts are nameless temporary files, or memory once the disk refuses them."""

    def __init__(self, part_bytes: int = PART_BYTES) -> None:
        self.size = 0
        self._part_bytes = part_bytes
        self._parts: list[_Part] = []
        self._dropped_lines = 0
        self._lock = threading.Lock()

    @property
    def gap(self) -> range:
        """The numbers of the lines that were not kept."""
        first = self._parts[0].lines + 1 if self._parts else 1
        return range(first, first + self._dropped_lines)

    def add(self, lines: bytes) -> None:
        with self._lock:
            try:
                self._write(lines)
            except OSError:
                self._part_bytes = 0
                self._start(self._new_part())
                self._write(lines)

    def chunks(self) -> Chunks:
        """The console, with an empty line for each line of the gap."""
        for part in self._parts:
            for start in range(0, part.size, CHUNK_BYTES):
                part.file.seek(start)
                yield part.file.read(min(CHUNK_BYTES, part.size - start))
            if part is self._parts[0]:
                for start in range(0, self._dropped_lines, CHUNK_BYTES):
                    yield b"\n" * min(CHUNK_BYTES, self._dropped_lines - start)

    def last_lines(self, most_bytes: int) -> tuple[int, list[bytes]]:
        """The whole lines within the last `most_bytes`, and the number of the first."""
        ending = b""
        for part in self._parts[-2:]:
            start = part.file.seek(max(part.size - most_bytes, 0))
            ending = (ending + part.file.read(part.size - start))[-most_bytes:]
        lines = ending.split(b"\n")
        total = self._dropped_lines + sum(part.lines for part in self._parts) + 1
        whole = lines[1:] if len(ending) < self.size else lines
        return total - len(whole) + 1, whole

    def _write(self, lines: bytes) -> None:
        if not self._parts or self._parts[-1].size >= self._parts[-1].room:
            self._start(self._new_part())
        part = self._parts[-1]
        if part.file.write(lines) != len(lines):
            raise OSError("short write")
        self.size += len(lines)
        part.size += len(lines)
        part.lines += stringzilla.count(lines, b"\n")

    def _new_part(self) -> _Part:
        if self._part_bytes:
            return _Part(tempfile.TemporaryFile(buffering=0), self._part_bytes)
        return _Part(io.BytesIO(), PART_BYTES_IN_MEMORY)

    def _start(self, part: _Part) -> None:
        self._parts = [*(kept for kept in self._parts if kept.size), part]
        if len(self._parts) > _MOST_PARTS:
            dropped = self._parts.pop(1)
            dropped.file.close()
            self._dropped_lines += dropped.lines
