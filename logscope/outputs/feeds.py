"""Turn `--input` files into the arrays that a model takes."""

import os
import re
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from logscope.errors import UsageError
from logscope.outputs.files import Saved, open_arrays, stem_of
from logscope.outputs.folders import array_files
from logscope.outputs.record import Record, Unreadable, listed
from logscope.outputs.values import Array
from logscope.tensors.shapes import Shape, Tensor

_SHAPE_ENTRY = re.compile(r"\s*(.+):((?:\s*\d{1,12}\s*,)*\s*\d{1,12})\s*")
Files = dict[str, str]  # one sample: a file for each input


class Feed(NamedTuple):
    arrays: dict[str, Array]
    repeats: int  # copies of the sample that it took to fill a fixed batch


def with_shapes(inputs: dict[str, Tensor], option: str | None, record: Record) -> dict[str, Tensor]:
    """`option` is spelt as atc's --input_shape, with every size fixed."""
    inputs = dict(inputs)
    for entry in filter(str.strip, (option or "").split(";")):
        if not (found := _SHAPE_ENTRY.fullmatch(entry)) or found[1] not in inputs:
            raise UsageError(record.say("bad-input-shape", entry=entry, names=listed(inputs)))
        declared, shape = inputs[found[1]], tuple(map(int, found[2].split(",")))
        if not _fits(shape, declared.shape):
            raise UsageError(record.say("input-shape-misfit", entry=entry, tensor=declared))
        inputs[found[1]] = Tensor(declared.dtype, shape)
    return inputs


def sample_files(given: Sequence[str], inputs: dict[str, Tensor], record: Record) -> list[Files]:
    """Each `--input` is FILE, FOLDER or NAME=either; or several with commas, as in msame."""
    parts = [part for one in given for part in ([one] if os.path.exists(one) else one.split(","))]
    named, unnamed = {}, []
    for part in parts:
        name, _, path = part.partition("=")
        if path and name in inputs and not os.path.exists(part):
            named[name] = path
        else:
            unnamed.append(part)
    others = [name for name in inputs if name not in named]
    if len(unnamed) == 1 and unnamed[0].lower().endswith(".npz"):
        unnamed *= len(others) or 1
    if len(unnamed) != len(others):
        takes = ", ".join(f"`{name}` {tensor}" for name, tensor in inputs.items()) or "-"
        raise UsageError(record.say("input-count", n=len(inputs), given=len(parts), inputs=takes))
    if sorted(map(stem_of, unnamed)) == sorted(others):
        others = list(map(stem_of, unnamed))
    paths = named | dict(zip(others, unnamed, strict=True))
    columns = [array_files(paths[name], record) for name in inputs]
    if len(set(map(len, columns))) > 1:
        raise UsageError(record.say("input-folders", counts=listed(map(len, columns))))
    return [dict(zip(inputs, row, strict=True)) for row in zip(*columns, strict=True)] or [{}]


def read_feed(files: Files, inputs: dict[str, Tensor], record: Record) -> Feed:
    arrays, repeats = {}, 1
    for name, path in files.items():
        saved = open_arrays(path)
        if not (mine := saved if len(saved) == 1 else [one for one in saved if one.name == name]):
            raise Unreadable(path, "compare.input-not-in-npz", name=name)
        record.read(path)
        arrays[name], copies = _shaped(_typed(mine[0], name, inputs[name]), mine[0], name, inputs)
        repeats = max(repeats, copies)
    return Feed(arrays, repeats)


def _typed(saved: Saved, name: str, tensor: Tensor) -> Array:
    facts = {"name": name, "tensor": tensor}
    if tensor.dtype not in np.sctypeDict:
        raise Unreadable(saved.file, "compare.input-type", **facts)
    dtype, values = np.dtype(tensor.dtype), saved.values
    if saved.kind == "raw":
        if not values.nbytes or values.nbytes % dtype.itemsize:
            raise _wrong_size(saved, name, tensor)
        values = values.reinterpreted(dtype)
    # Bytes for a float input were meant for AIPP, which the ONNX model does not have.
    elif saved.kind == "npy" and (values.dtype.kind == "f") != (dtype.kind == "f"):
        raise Unreadable(saved.file, "compare.input-dtype", holds=values, **facts)
    return np.array(values.open(), dtype, order="C")


def _shaped(array: Array, saved: Saved, name: str, inputs: dict[str, Tensor]) -> tuple[Array, int]:
    tensor = inputs[name]
    if saved.kind == "npy" and _fits(array.shape, tensor.shape):
        return array, 1
    if tensor.shape is None or sum(not isinstance(dim, int) for dim in tensor.shape) > 1:
        if saved.kind == "npy" and _fits((1, *array.shape), tensor.shape):
            return array[np.newaxis], 1
        if saved.kind != "npy":
            raise Unreadable(saved.file, "compare.input-open-shape", name=name, tensor=tensor)
    for shape, copies in _shapes_for(array.size, tensor.shape or ()):
        # An npy file knows its shape, and reshaping NHWC to NCHW would scramble it.
        if saved.kind != "npy" or array.ndim == 1 or _squeezed(array.shape) == _squeezed(shape):
            return np.concatenate([array.reshape(shape)] * copies) if shape else array[
                0, ...
            ], copies
    raise _wrong_size(saved, name, tensor)


def _shapes_for(count: int, shape: Shape) -> Iterator[tuple[tuple[int, ...], int]]:
    fixed = prod(dim for dim in shape if isinstance(dim, int))
    if not (fixed and count):
        return
    sizes = tuple(dim if isinstance(dim, int) else count // fixed for dim in shape)
    if prod(sizes) == count:
        yield sizes, 1
    elif len(sizes) > 1 and sizes[0] > 1 and prod(sizes[1:]) == count:
        yield (1, *sizes[1:]), sizes[0]  # one sample of a fixed batch, as ais_bench takes them


def _wrong_size(saved: Saved, name: str, tensor: Tensor) -> Unreadable:
    facts = {"size": saved.values.nbytes} if saved.kind == "raw" else {"holds": saved.values}
    return Unreadable(saved.file, "compare.input-size", name=name, tensor=tensor, **facts)


def _squeezed(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


def _fits(shape: tuple[int, ...], declared: Shape | None) -> bool:
    if declared is None:
        return True
    pairs = zip(shape, declared, strict=False)
    return len(shape) == len(declared) and all(a == b or isinstance(b, str) for a, b in pairs)
