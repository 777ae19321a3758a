"""Keep a copy of a pipe as it is read, for whoever must read it again."""

import io
import os
import stat
import tempfile
from contextlib import suppress
from typing import IO, TYPE_CHECKING, cast

from logscope.sources.chunks import CHUNK_BYTES, Chunks, as_file, widen_pipe
from logscope.sources.opener import Target, stream_name

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class _Recording(io.RawIOBase):
    """Once rewound, it reads the copy, and then whatever the pipe has left."""

    def __init__(self, pipe: IO[bytes], name: str) -> None:
        self.name = name
        self._pipe = pipe
        self._copy = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._copying = True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        if size := self._copy.readinto(target):
            return size
        chunk = getattr(self._pipe, "read1", self._pipe.read)(len(target))
        target[: len(chunk)] = chunk
        if self._copying:
            self._copying = False  # a full disk ends the copy, not the diagnosis
            with suppress(OSError):
                self._copying = self._copy.write(chunk) == len(chunk)
        return len(chunk)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._copy.seek(offset, whence)

    def close(self) -> None:
        self._copy.close()
        super().close()


def rereadable(target: Target) -> Target:
    """The target itself if it can be read twice, else a stream that `seek(0)` rewinds."""
    with suppress(OSError):  # with no room for a copy, or no such file, the read goes on as ever
        if not isinstance(target, str | os.PathLike):
            return target if target.seekable() else _recording(target, stream_name(target))
        path = os.fspath(target)
        if path == "-" or stat.S_ISFIFO(os.stat(path).st_mode):
            return _recording(as_file(_when_read(path)), path)
    return target


def _recording(pipe: IO[bytes], name: str) -> IO[bytes]:
    return cast(IO[bytes], _Recording(pipe, name))


def _when_read(path: str) -> Chunks:
    """Opening a named pipe waits for its writer, who may be busy with the pipe before it."""
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as pipe:
        widen_pipe(pipe)
        while chunk := pipe.read1(CHUNK_BYTES):
            yield chunk
