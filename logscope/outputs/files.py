"""Open npy, npz, txt and raw files. Nothing is unpickled, and nothing is read whole."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import prod
from tokenize import TokenError
from typing import IO, Literal, NamedTuple

import numpy as np
from numpy.lib import format as npy

from logscope.outputs.record import Unreadable
from logscope.outputs.values import Values, mapped, spooled

Kind = Literal["npy", "txt", "raw"]
SUFFIXES = (".npy", ".npz", ".txt", ".bin", ".raw")
_OTHER_FORMATS = (".pkl", ".pickle", ".pt", ".pth", ".om", ".onnx", ".json", ".pb", ".safetensors")
_CHUNK_BYTES = 1 << 20
_LONGEST_NUMBER = 400  # the largest double, written out in full


class Saved(NamedTuple):
    """An array. A raw one is bytes, and a text one is flat float64."""

    name: str
    file: str
    values: Values
    kind: Kind = "npy"
    stated_dtype: str | None = None  # by the user, for a raw file


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


@contextmanager
def opening(path: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise Unreadable(path, "missing") from error
    except OSError as error:
        raise Unreadable(path, "unreadable", reason=error.strerror or error) from error


def open_arrays(path: str) -> list[Saved]:
    """An npz holds several, and any other file one."""
    name, suffix = stem_of(path), suffix_of(path)
    with opening(path):
        size = os.stat(path).st_size
        if not os.path.isfile(path):
            raise Unreadable(path, "special")
        if suffix in _OTHER_FORMATS:
            raise Unreadable(path, "compare.other-format")
        with open(path, "rb") as file:
            if suffix == ".npz":
                return list(_members(file, path))
            whole = mapped(path, np.uint8, (size,))
            # np.save may have been handed a file of any name.
            if suffix == ".npy" or file.peek(6).startswith(npy.MAGIC_PREFIX):
                return [Saved(name, path, _npy(file, whole, path))]
            if suffix == ".txt":
                numbers = spooled(_numbers(file, path)).reinterpreted(np.float64)
                return [Saved(name, path, numbers, "txt")]
    return [Saved(name, path, whole, "raw")]


def _npy(file: IO[bytes], whole: Values, path: str) -> Values:
    try:
        old = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise Unreadable(path, "compare.not-npy" if whole.size else "empty") from error
    if dtype.kind not in "biuf":
        phrase = "compare.pickled" if dtype.hasobject else "compare.not-numbers"
        raise Unreadable(path, phrase, dtype=dtype.name)
    if any(size < 0 for size in shape):
        raise Unreadable(path, "compare.not-npy")
    start = file.tell()
    end = start + prod(shape) * dtype.itemsize
    if whole.size < end:
        raise Unreadable(path, "compare.npy-cut", size=whole.size, needed=end)
    order: Literal["C", "F"] = "F" if fortran else "C"
    return whole.viewed(lambda data: data[start:end].view(dtype).reshape(shape, order=order))


def _members(file: IO[bytes], path: str) -> Iterator[Saved]:
    try:
        with zipfile.ZipFile(file) as archive:
            if not archive.infolist():
                raise Unreadable(path, "empty")
            for entry in archive.infolist():
                with archive.open(entry) as member:
                    whole = spooled(iter(partial(member.read, _CHUNK_BYTES), b""))
                with archive.open(entry) as member:
                    values = _npy(member, whole, path)
                yield Saved(entry.filename.removesuffix(".npy"), path, values)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Unreadable(path, "compare.not-npy") from error


def _numbers(file: IO[bytes], path: str) -> Iterator[bytes]:
    rest = b""
    while (chunk := file.read(_CHUNK_BYTES)) or rest:
        words = (rest + chunk).split()
        rest = words.pop() if chunk and not chunk[-1:].isspace() else b""
        try:
            numbers = np.fromiter(map(float, words), np.float64, len(words))
        except ValueError as error:
            raise Unreadable(path, "compare.not-text") from error
        if len(rest) > _LONGEST_NUMBER:
            raise Unreadable(path, "compare.not-text")
        yield numbers.tobytes()
