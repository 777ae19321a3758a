"""A stream is an iterator of byte chunks: these helpers look ahead in one and wrap it as a file."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK_BYTES = 1 << 20

Chunks = Iterator[bytes]


def widen_pipe(file: IO[bytes]) -> None:
    """Linux's default of 64 KB makes the writer and the reader wait on each other."""
    if sys.platform == "linux" and not file.seekable():
        import fcntl

        with suppress(OSError):  # a socket, or past the user's quota
            fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, CHUNK_BYTES)


def size_to_line_end(file: IO[bytes], at: int) -> int:
    """How much to read so that the next chunk starts at a newline, which spares the scan a copy."""
    size = CHUNK_BYTES * (2 if at else 1)  # the first is searched for more, and by one thread
    return size + max(os.pread(file.fileno(), 1024, at + size).find(10), 0)


def peek(chunks: Chunks, size: int) -> tuple[bytes, Chunks]:
    """The first `size` bytes, and the whole stream again."""
    taken, length = [], 0
    while length < size and (chunk := next(chunks, None)) is not None:
        taken.append(chunk)
        length += len(chunk)
    return b"".join(chunk[:size] for chunk in taken)[:size], chain(taken, chunks)


class _ChunkFile(io.RawIOBase):
    def __init__(self, chunks: Chunks) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(target), len(self._rest))
        target[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def as_file(chunks: Chunks) -> io.BufferedReader:
    return io.BufferedReader(_ChunkFile(chunks))
