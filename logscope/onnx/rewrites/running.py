"""Run a model on made-up inputs with ONNX Runtime, and compare results."""

from collections.abc import Sequence
from typing import Any

import numpy
import onnxruntime
from onnx import ModelProto, helper

from logscope.onnx.graph import Model
from logscope.onnx.shape_option import Entries
from logscope.onnx.tensors import tensor_of_type

Array = numpy.ndarray[Any, Any]
Feeds = dict[str, Array]

_OPEN_SIZE = 64  # which the usual strides divide
_MOST_ELEMENTS = 2**28
_FATAL_ONLY = 4
_LEAST_SCALE = 0.01  # on noise, a detector gives values so small that rounding dwarfs them


class CannotRun(Exception):
    pass


def made_up_inputs(model: Model, given: Entries, seed: int = 0) -> Feeds:
    """Integers are 0 or 1, which are sound as token ids, masks and indices."""
    random = numpy.random.default_rng(seed)
    feeds = {}
    for name, info in model.root.inputs.items():
        tensor = tensor_of_type(info.type)
        if not tensor.dtype or (tensor.shape is None and name not in given):
            raise CannotRun(f"{name}: {tensor}")
        declared = tensor.shape if tensor.shape is not None else ("?",) * len(given[name])
        written = dict(enumerate(given.get(name, ())))
        shape = [_size(at, dim, written.get(at, "")) for at, dim in enumerate(declared)]
        if numpy.prod(shape, dtype=float) > _MOST_ELEMENTS:
            raise CannotRun(f"{name}: {shape}")
        dtype = helper.tensor_dtype_to_np_dtype(info.type.tensor_type.elem_type)
        values = random.random(shape) if dtype.kind == "f" else random.integers(0, 2, shape)
        feeds[name] = numpy.asarray(values).astype(dtype)
    return feeds


def _size(at: int, declared: int | str, written: str) -> int:
    if isinstance(declared, int):
        return declared
    low = written.partition("~")[0]
    return int(low) if low.isdecimal() else _OPEN_SIZE if at else 1


def run(proto: ModelProto, folder: str, *samples: Feeds) -> list[list[Array]]:
    """The outputs for each sample. `folder` holds the external weights."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    # Its optimiser would remove the very Casts that are to be tried.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
    try:
        data = proto.SerializeToString()
        session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        names = [each.name for each in session.get_inputs()]
        results = [session.run(None, {name: feeds[name] for name in names}) for feeds in samples]
        return [list(map(numpy.asarray, outputs)) for outputs in results]
    except Exception as error:  # its exceptions share no base
        raise CannotRun(str(error).split(" : ")[-1].strip().split("\n")[0]) from error


def difference(expected: Sequence[Array], actual: Sequence[Array]) -> float:
    """The largest difference, relative to its tensor's peak; infinite if they cannot be alike."""
    worst = 0.0
    for before, after in zip(expected, actual, strict=True):
        if (before.shape, before.dtype) != (after.shape, after.dtype):
            return numpy.inf
        if before.dtype.kind != "f":
            worst = worst if numpy.array_equal(before, after) else numpy.inf
            continue
        finite = numpy.isfinite(before)
        if not numpy.array_equal(before[~finite], after[~finite], equal_nan=True):
            return numpy.inf
        old, new = before[finite].astype(float), after[finite].astype(float)
        if not numpy.isfinite(new).all():
            return numpy.inf
        if gap := numpy.abs(old - new).max(initial=0):
            worst = max(worst, float(gap / max(numpy.abs(old).max(), _LEAST_SCALE)))
    return worst
