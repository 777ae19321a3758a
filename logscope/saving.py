"""Write a file that the user asked for: whole or not at all, and never over an input."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from logscope.errors import UsageError
from logscope.messages import Language, say


def refuse_overwrite(path: str, inputs: Iterable[str], language: Language) -> None:
    try:
        target = os.stat(path)
    except OSError:  # what does not exist cannot be overwritten
        return
    for name in inputs:
        with suppress(OSError):
            source = os.stat(0 if name == "-" else name)
            if stat.S_ISREG(target.st_mode) and os.path.samestat(target, source):
                raise UsageError(say("output-is-input", language, path=path))


@contextmanager
def saving(path: str, inputs: Iterable[str], language: Language) -> Iterator[IO[bytes]]:
    refuse_overwrite(path, inputs, language)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # /dev/stdout, or a named pipe
            with open(path, "wb") as device:
                yield device
        else:
            with _replacing(os.path.realpath(path)) as file:
                yield file
    except OSError as error:
        raise UsageError(say("cannot-save", language, path=path, reason=error.strerror)) from error


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    candidate = f"{path}.{os.getpid()}.part"
    try:
        with open(candidate, "xb") as file:
            with suppress(FileNotFoundError):  # a private file stays private
                os.chmod(candidate, stat.S_IMODE(os.stat(path).st_mode))
            yield file
        os.replace(candidate, path)
    finally:
        with suppress(OSError):
            os.unlink(candidate)
