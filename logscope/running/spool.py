"""Keep a console of any length in bounded space: its head, its tail, and what is still unread."""

import os
import tempfile
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import stringzilla

from logscope.sources.chunks import CHUNK_BYTES, Chunks

HEAD_BYTES, TAIL_BYTES = 32 << 20, 16 << 20
_PIECES = 256  # roughly the most pieces in the tail; smaller writes are joined


class Spool:
    """The head is a nameless temporary file, as far as the disk takes it. The tail is in memory."""

    def __init__(self, head_bytes: int = HEAD_BYTES, tail_bytes: int = TAIL_BYTES) -> None:
        self.size = 0
        self.when_long: Callable[[], None] | None = None  # starts a reader that calls `follow`
        self._head_room, self._tail_room = head_bytes, tail_bytes
        self._head: IO[bytes] | None = None
        self._head_size = self._tail_size = self._lines = 0
        self._tail: deque[bytes] = deque()
        self._followed: int | None = None  # the offset that the follower has reached
        self._closed = False
        self._changed = threading.Condition()
        self._adding = threading.Lock()  # held even while waiting for the follower

    def add(self, lines: bytes) -> None:
        """Waits while the follower is too far behind."""
        with self._adding, self._changed:
            if self._tail or not self._add_to_head(lines):
                self._add_to_tail(lines)
            self.size += len(lines)
            self._lines += stringzilla.count(lines, b"\n")
            self._changed.notify_all()
            self._trim_tail()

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
                chunk = self._read(at)
                at = self._followed = at + len(chunk)
                self._changed.notify_all()
            yield chunk

    def stop_following(self) -> None:
        with self._changed:
            self._followed = None
            self._changed.notify_all()

    def chunks(self) -> Chunks:
        """The console, with an empty line for each line that was not kept."""
        dropped = self._lines - sum(stringzilla.count(piece, b"\n") for piece in self._tail)
        for chunk in map(self._read, range(0, self._head_size, CHUNK_BYTES)):
            dropped -= stringzilla.count(chunk, b"\n")
            yield chunk
        for start in range(0, dropped, CHUNK_BYTES):
            yield b"\n" * min(CHUNK_BYTES, dropped - start)
        yield from self._tail

    def last_lines(self, most_bytes: int) -> tuple[int, list[bytes]]:
        """The whole lines within the last `most_bytes`, and the number of the first."""
        start = max(self.size - most_bytes, 0)
        if (tail_start := self.size - self._tail_size) > self._head_size:
            start = max(start, tail_start)
        ending = b""
        while start + len(ending) < self.size:
            ending += self._read(start + len(ending))
        whole = ending.split(b"\n")[bool(start) :]
        return self._lines + 2 - len(whole), whole

    def _read(self, at: int) -> bytes:
        if self._head and at < self._head_size:
            return os.pread(self._head.fileno(), min(CHUNK_BYTES, self._head_size - at), at)
        start = self.size - self._tail_size
        for piece in self._tail:
            if at < start + len(piece):
                return piece[at - start :]
            start += len(piece)
        raise IndexError(at)

    def _add_to_head(self, lines: bytes) -> bool:
        with suppress(OSError):
            self._head = self._head or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            if self._head_size < self._head_room and self._head.write(lines) == len(lines):
                self._head_size += len(lines)
                return True
        return False

    def _add_to_tail(self, lines: bytes) -> None:
        if self._tail and len(self._tail[-1]) + len(lines) <= self._tail_room // _PIECES:
            self._tail[-1] += lines
        else:
            self._tail.append(lines)
        self._tail_size += len(lines)
        if start := self.when_long:
            self.when_long, self._followed = None, 0
            start()

    def _trim_tail(self) -> None:
        while self._tail and self._tail_size - len(self._tail[0]) >= self._tail_room:
            end = self.size - self._tail_size + len(self._tail[0])
            while self._followed is not None and self._followed < end:
                self._changed.wait()
            self._tail_size -= len(self._tail.popleft())
