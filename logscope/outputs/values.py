"""Arrays of any size, read a tile at a time."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from math import prod
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from logscope.tensors.shapes import Tensor

Array = NDArray[Any]
Tile = tuple[slice, ...]
TILE_ELEMENTS = 1 << 16  # a few float64 copies of this many stay in the processor's cache
_TILES_PER_MAPPING = 8


class Values:
    """A file is mapped afresh every few tiles, so that its pages do not pile up in memory."""

    def __init__(self, open_array: Callable[[], Array]) -> None:
        self.open = open_array
        array = open_array()
        self.shape: tuple[int, ...] = array.shape
        self.dtype: np.dtype[Any] = array.dtype
        self.size: int = array.size
        self.nbytes: int = array.nbytes
        self.contiguous: bool = array.flags.c_contiguous

    def __str__(self) -> str:
        return str(Tensor(self.dtype.name, self.shape))

    def viewed(self, change: Callable[[Array], Array]) -> "Values":
        """`change` must return a view: a copy would be made again for each mapping."""
        return Values(lambda: change(self.open()))

    def reshaped(self, shape: tuple[int, ...]) -> "Values":
        return self if shape == self.shape else self.packed.viewed(lambda a: a.reshape(shape))

    def start(self, count: int) -> "Values":
        return self.packed.viewed(lambda array: array.reshape(-1)[:count])

    def cropped(self, shape: tuple[int, ...]) -> "Values":
        return self.viewed(lambda array: array[tuple(map(slice, shape))])

    def reinterpreted(self, dtype: DTypeLike) -> "Values":
        """The same bytes as another dtype, less any odd bytes at the end."""
        whole = self.nbytes - self.nbytes % np.dtype(dtype).itemsize
        return self.packed.viewed(lambda a: a.reshape(-1).view(np.uint8)[:whole].view(dtype))

    @property
    def packed(self) -> "Values":
        """In C order, which any reshape can view."""
        return self if self.contiguous else self._copy

    @cached_property
    def _copy(self) -> "Values":
        file = _scratch_file()
        file.truncate(self.nbytes)
        for tile, part in self.tiles(contiguous=False):
            np.memmap(file, self.dtype, "r+", shape=self.shape)[tile] = part
        return mapped(file, self.dtype, self.shape)

    @cached_property
    def energy(self) -> float:
        """The sum of the squares of the finite values."""
        total = 0.0
        for _, tile in self.tiles(self.contiguous):
            part = floats(tile)
            part[~np.isfinite(part)] = 0
            total += dot(part, part)
        return total

    def tiles(self, contiguous: bool) -> Iterator[tuple[Tile, Array]]:
        for at, tile in enumerate(_tiles(self.shape, contiguous)):
            if at % _TILES_PER_MAPPING == 0 or not contiguous:  # a block touches many pages
                array = self.open()
            yield tile, array[tile]


def held(array: Array) -> Values:
    return Values(lambda: array)


def mapped(
    file: str | IO[bytes], dtype: DTypeLike, shape: tuple[int, ...], offset: int = 0
) -> Values:
    if not prod(shape):  # nothing can be mapped
        return held(np.empty(shape, dtype))
    return Values(lambda: np.asarray(np.memmap(file, dtype, "r", offset, shape)))


def spooled(chunks: Iterable[bytes]) -> Values:
    """Bytes that had to be unpacked or parsed, kept in a temporary file."""
    file = _scratch_file()
    file.writelines(chunks)
    file.flush()
    return mapped(file, np.uint8, (file.tell(),))


def _scratch_file() -> IO[bytes]:
    """An unnamed temporary file, which is closed with the last Values that maps it."""
    descriptor, path = tempfile.mkstemp()
    os.unlink(path)
    file = open(descriptor, "r+b", closefd=False)  # noqa: SIM115
    weakref.finalize(file, os.close, descriptor)
    return file


def _tiles(shape: tuple[int, ...], contiguous: bool) -> Iterator[Tile]:
    """Runs of memory; or else blocks, which are compact whichever way the axes are ordered."""
    pending = [tuple(slice(0, size) for size in shape)] if prod(shape) else []
    while pending:
        tile = pending.pop()
        sizes = [part.stop - part.start for part in tile]
        if prod(sizes) <= TILE_ELEMENTS:
            yield tile
            continue
        axis = next(i for i, size in enumerate(sizes) if size > 1)
        axis = axis if contiguous else sizes.index(max(sizes))
        start, stop = tile[axis].start, tile[axis].stop
        middle = (start + stop) // 2
        for half in (slice(middle, stop), slice(start, middle)):
            pending.append((*tile[:axis], half, *tile[axis + 1 :]))


def side_by_side(one: Values, other: Values) -> Iterator[tuple[Tile, Array, Array]]:
    """The same tile of two arrays of one shape."""
    runs = one.contiguous and other.contiguous
    for (tile, mine), (_, theirs) in zip(one.tiles(runs), other.tiles(runs), strict=True):
        yield tile, mine, theirs


def floats(array: Array) -> Array:
    return np.array(array, np.float64, order="C").reshape(-1)


def dot(one: Array, other: Array) -> float:
    return float(np.einsum("i,i", one, other))  # BLAS would wake its threads for every tile
