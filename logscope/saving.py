"""Write what the user asked for: a file whole or not at all, and never over an input."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from logscope.errors import UsageError
from logscope.messages import Language, say

_MOST_LINKS = 40


def is_stdout(path: str) -> bool:
    return _own_descriptor(path) == 1


def refuse_overwrite(path: str, inputs: Iterable[str], language: Language) -> None:
    """Standard input always counts. So do the output streams, which a new file would cut off."""
    descriptor = _own_descriptor(path)
    try:
        target = os.stat(os.path.realpath(path) if descriptor is None else descriptor)
    except OSError:  # what does not exist cannot be overwritten
        return
    if not stat.S_ISREG(target.st_mode):
        return
    if _is_among(target, (0, *(0 if name == "-" else name for name in inputs))):
        raise UsageError(say("output-is-input", language, path=path))
    if descriptor is None and _is_among(target, (1, 2)):
        raise UsageError(say("output-is-stream", language, path=path))


@contextmanager
def saving(path: str, inputs: Iterable[str], language: Language) -> Iterator[IO[bytes]]:
    refuse_overwrite(path, inputs, language)
    try:
        with _opened(path) as file:
            yield file
    except BrokenPipeError:  # `| head` has seen enough
        pass
    except OSError as error:
        raise UsageError(say("cannot-save", language, path=path, reason=error.strerror)) from error


def _is_among(target: os.stat_result, sources: Iterable[str | int]) -> bool:
    for source in sources:
        with suppress(OSError):
            if os.path.samestat(target, os.stat(source)):
                return True
    return False


def _descriptor(path: str) -> tuple[int, int] | None:
    """The pid and number of the descriptor that a path such as /dev/stderr leads to."""
    if path == "-":
        return os.getpid(), 1
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        path = os.path.join(os.path.realpath(folder), name)
        if found := re.fullmatch(r"/proc/(\d+)(?:/task/\d+)?/fd/(\d{1,9})", path):
            return int(found[1]), int(found[2])
        if not os.path.islink(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return None


def _own_descriptor(path: str) -> int | None:
    pid, number = _descriptor(path) or (None, None)
    return number if pid == os.getpid() else None


@contextmanager
def _opened(path: str) -> Iterator[IO[bytes]]:
    if (descriptor := _own_descriptor(path)) is not None:
        sys.stdout.flush()
        # Opening the path anew would lose the stream's place in its file.
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif _descriptor(path) or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path, "ab") as device:
            yield device
    else:
        with _replacing(os.path.realpath(path)) as file:
            yield file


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
