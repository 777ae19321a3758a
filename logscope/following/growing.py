"""A file or a pipe that is still being written, read a few whole lines at a time."""

import os
import select
import stat
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

import stringzilla

from logscope.sources.chunks import CHUNK_BYTES, Chunks, as_file
from logscope.sources.opener import HEAD_BYTES
from logscope.sources.text import is_utf8, utf8_decoder

_LONGEST_HELD_BYTES = 1 << 22
_TURN_SECONDS = 0.5  # for a pipe whose writer never pauses
_END_BYTES, _BAR_BYTES, _LAST_WRITES_BYTES = 64, 1024, 1 << 16


@dataclass(eq=False)
class Part:
    """What one file held, between two rotations."""

    lines_before: int
    bytes_before: int
    identity: tuple[int, int]


class Growing(ABC):
    def __init__(self, name: str, encoding: str) -> None:
        self.name = name
        self.parts: list[Part] = []
        self.ended = False
        self.lines_read = 0  # the line count when its source was last closed
        self.redraws = 0  # of a progress bar, whose line has no end yet
        self._encoding = encoding
        self._decode = utf8_decoder(encoding)
        self._held = b""  # a line that has no end yet
        self._lines = self._bytes = 0

    @property
    def on_disk(self) -> bool:
        """Whether its lines are the very bytes of its files."""
        return False

    @property
    def has_begun(self) -> bool:
        return bool(self._bytes or self._held)

    @property
    def bar(self) -> str:
        """What the line that has no end yet now shows."""
        return self._held[-_BAR_BYTES:].rstrip().rpartition(b"\r")[2].decode(errors="replace")

    @abstractmethod
    def peek(self) -> bytes:
        """Its first bytes; empty if there are none yet."""

    def arrived(self) -> Chunks:
        for chunk in self._read():
            data = self._held + self._decode(chunk)
            lines, newline, self._held = data.rpartition(b"\n")
            self._held = self._held[-_LONGEST_HELD_BYTES:]
            self.redraws += b"\r" in chunk and b"\r" in self._held[:-1]
            if newline:
                self._lines += stringzilla.count(lines, b"\n") + 1
                self._bytes += len(lines) + 1
                yield data if not self._held else lines + newline

    def take_rest(self) -> bytes:
        """The last line, as it stands."""
        rest, self._held = self._held, b""
        return rest

    def keep_last_writes(self) -> None:
        """A progress bar's line may grow for hours, and only its end tells how things stand."""
        self._held = self._held[self._held.rfind(b"\r", 0, -_LAST_WRITES_BYTES) + 1 :]

    @abstractmethod
    def _read(self) -> Chunks: ...


class GrowingPipe(Growing):
    def __init__(self, name: str, encoding: str, file: IO[bytes]) -> None:
        super().__init__(name, encoding)
        self.file = file
        self._peeked = b""

    def peek(self) -> bytes:
        self._peeked = next(self._read(), b"")
        return self._peeked

    def whole(self) -> IO[bytes]:
        """The whole stream as a file, for input that cannot be read in parts."""
        self.ended = True
        rest = iter(partial(os.read, self.file.fileno(), CHUNK_BYTES), b"")
        return as_file(chain([self._peeked], rest))

    def _read(self) -> Chunks:
        if peeked := self._peeked:
            self._peeked = b""
            yield peeked
        until = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < until and select.select([self.file], [], [], 0)[0]:
            if not (chunk := os.read(self.file.fileno(), CHUNK_BYTES)):
                self.ended = True
                return
            yield chunk


class GrowingFile(Growing):
    """A file followed by name, so across rotations. It is open only while it is being read."""

    def __init__(self, name: str, encoding: str) -> None:
        super().__init__(name, encoding)
        self.changed_at = 0.0
        self._offset, self._head = 0, b""
        self._ending = b""  # the last bytes read, to notice a file that was truncated and refilled

    @property
    def on_disk(self) -> bool:
        return is_utf8(self._head, self._encoding)

    def peek(self) -> bytes:
        with open(self.name, "rb") as file:
            return file.read(HEAD_BYTES)

    def has_changed(self) -> bool:
        try:
            status = os.stat(self.name)
        except OSError:  # renamed, with nothing in its place yet
            return bool(self.parts and (path := self.path_of(self.parts[-1]))) and (
                os.path.getsize(path) > self._offset
            )
        was, self.changed_at = self.changed_at, status.st_mtime
        same = self.parts and self.parts[-1].identity == identity_of(status)
        return not same or status.st_size != self._offset or was != self.changed_at

    def path_of(self, part: Part) -> str:
        """Where that part is now; empty if it was deleted, packed or emptied."""
        if any(one.identity == part.identity for one in self.parts[self.parts.index(part) + 1 :]):
            return ""
        with suppress(OSError):
            if identity_of(os.stat(self.name)) == part.identity:
                return self.name
        folder = os.path.dirname(self.name)
        with suppress(OSError), os.scandir(folder or ".") as entries:
            for entry in entries:
                if entry.inode() == part.identity[1]:
                    return os.path.join(folder, entry.name)
        return ""

    def _read(self) -> Chunks:
        if self.parts and (path := self.path_of(self.parts[-1])) not in ("", self.name):
            with suppress(OSError), open(path, "rb") as old:  # its last lines, since it was renamed
                yield from self._new_in(old)
        with suppress(FileNotFoundError), open(self.name, "rb") as file:
            identity = identity_of(os.fstat(file.fileno()))
            ending = os.pread(file.fileno(), len(self._ending), self._offset - len(self._ending))
            if not self.parts or self.parts[-1].identity != identity or ending != self._ending:
                if self._held:
                    yield b"\n"
                self.parts.append(Part(self._lines, self._bytes, identity))
                self._offset, self._ending, self._decode = 0, b"", utf8_decoder(self._encoding)
            yield from self._new_in(file)

    def _new_in(self, file: IO[bytes]) -> Chunks:
        size = os.fstat(file.fileno()).st_size
        while self._offset < size and (chunk := os.pread(file.fileno(), CHUNK_BYTES, self._offset)):
            self._offset += len(chunk)
            self._head = self._head or chunk[:_END_BYTES]
            self._ending = (self._ending + chunk[-_END_BYTES:])[-_END_BYTES:]
            yield chunk


def is_pipe(path: str) -> bool:
    with suppress(OSError):
        mode = (os.fstat(0) if path == "-" else os.stat(path)).st_mode
        return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
    return False


def identity_of(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
