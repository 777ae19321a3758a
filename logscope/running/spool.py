"""Keep a console of any length in bounded space: its head, its tail, and what is still unread."""

import io
import tempfile
import threading
from collections.abc import Callable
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
    start: int  # its place in the console
    size: int = 0
    lines: int = 0


class Spool:
    """The parts are nameless temporary files, or memory once the disk refuses them."""

    def __init__(self, part_bytes: int = PART_BYTES) -> None:
        self.size = 0
        self._part_bytes = part_bytes
        self._parts: list[_Part] = []
        self._dropped_lines = 0
        self.when_long: Callable[[], None] | None = None  # starts someone who will `follow`
        self._followed: int | None = None  # how far
        self._closed = False
        self._changed = threading.Condition()
        self._adding = threading.Lock()  # held even while waiting for the follower

    def add(self, lines: bytes) -> None:
        """Waits while the follower is too far behind."""
        with self._adding, self._changed:
            try:
                self._write(lines)
            except OSError:
                self._part_bytes = 0
                self._start(self._new_part())
                self._write(lines)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def follow(self) -> Chunks:
        """All of the console, as it arrives."""
        at = 0
        while True:
            with self._changed:
                while at == self.size and not self._closed:
                    self._changed.wait()
                if at == self.size:
                    return
                part = next(part for part in self._parts if at < part.start + part.size)
                part.file.seek(at - part.start)
                chunk = part.file.read(min(CHUNK_BYTES, part.start + part.size - at))
                at = self._followed = at + len(chunk)
                self._changed.notify_all()
            yield chunk

    def stop_following(self) -> None:
        with self._changed:
            self._followed = None
            self._changed.notify_all()

    def chunks(self) -> Chunks:
        """The console, with an empty line for each line that was not kept."""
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
        part.file.seek(part.size)
        if part.file.write(lines) != len(lines):
            raise OSError("short write")
        self.size += len(lines)
        part.size += len(lines)
        part.lines += stringzilla.count(lines, b"\n")

    def _new_part(self) -> _Part:
        if self._part_bytes:
            return _Part(tempfile.TemporaryFile(buffering=0), self._part_bytes, self.size)
        return _Part(io.BytesIO(), PART_BYTES_IN_MEMORY, self.size)

    def _start(self, part: _Part) -> None:
        self._parts = [*(kept for kept in self._parts if kept.size), part]
        if len(self._parts) > 1 and (start := self.when_long):
            self.when_long = None
            start()
            self._followed = 0
        if len(self._parts) > _MOST_PARTS:
            while self._followed is not None and self._followed < self._parts[2].start:
                self._changed.wait()
            dropped = self._parts.pop(1)
            dropped.file.close()
            self._dropped_lines += dropped.lines
