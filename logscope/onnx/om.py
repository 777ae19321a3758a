"""Read what an om file records about itself. Its weights and kernels are never read."""

import struct
from math import prod
from typing import IO, Any, NamedTuple

from google.protobuf.message import DecodeError

from logscope.knowledge.tables import table
from logscope.onnx.ge_messages import new_message
from logscope.tensors.dtypes import numpy_name
from logscope.tensors.shapes import Tensor

_HEADER = 256
_FLOW_MODEL = 3
_MODEL_DEF = 0
_MOST_PARTITIONS = 256
_INPUT_OPS = (b"Data", b"RefData", b"AippData")
_BYTES = {
    **dict.fromkeys(("bool", "int8", "uint8"), 1),
    **dict.fromkeys(("float16", "bfloat16", "int16", "uint16"), 2),
    **dict.fromkeys(("float32", "int32", "uint32"), 4),
    **dict.fromkeys(("float64", "int64", "uint64"), 8),
}


class End(NamedTuple):
    """An input or an output."""

    name: str
    tensor: Tensor
    layout: str
    bytes: int | None


class Om(NamedTuple):
    soc_version: str | None
    atc_version: str | None
    atc_command: str | None
    inputs: list[End]
    outputs: list[End]


class CutOm(Exception):
    def __init__(self, size: int, needed: int) -> None:
        self.size, self.needed = size, needed


class UnreadOm(Exception):
    """Its argument is the phrase that says why."""


def read_om(file: IO[bytes]) -> Om:
    header, size = file.read(_HEADER), file.seek(0, 2)
    if len(header) < _HEADER:
        raise CutOm(size, _HEADER)
    version, length, encrypted, kind = struct.unpack_from("<8xI64xIBxB", header)
    long_length = struct.unpack_from("<Q", header, 184)[0] if version > 0x10000000 else 0
    if size != (needed := _HEADER + (long_length or length)):
        raise CutOm(size, needed)
    if encrypted or kind == _FLOW_MODEL:
        raise UnreadOm("om.encrypted" if encrypted else "om.flow")
    file.seek(_HEADER)
    model = new_message("ModelDef")
    try:
        model.ParseFromString(_model_def(file, bool(long_length), size))
    except (DecodeError, struct.error) as error:
        raise UnreadOm("om.damaged") from error
    if not model.graph:
        raise UnreadOm("om.damaged")
    return _described(model)


def _model_def(file: IO[bytes], wide: bool, size: int) -> bytes:
    """The first model's definition. The partitions follow their table, in its order."""
    count_format, entry = (
        ("<I4x", struct.Struct("<I4xQQ")) if wide else ("<I", struct.Struct("<III"))
    )
    [count] = struct.unpack(count_format, file.read(struct.calcsize(count_format)))
    rows = file.read(min(count, _MOST_PARTITIONS) * entry.size)
    start = file.tell()
    for kind, _, length in entry.iter_unpack(rows):
        if kind == _MODEL_DEF and start + length <= size:
            file.seek(start)
            return file.read(length)
        start += length
    return b""


def _described(model: Any) -> Om:
    attrs, ops = _attrs(model), model.graph[0].op
    fed = [op for op in ops if op.type in _INPUT_OPS and op.output_desc]
    if all("index" in _attrs(op) for op in fed):
        fed.sort(key=lambda op: _attrs(op)["index"].i)
    inputs = [_end(op.name, op.output_desc[0], "aipp" in _attrs(op)) for op in fed]
    results = [desc for op in ops if op.type == b"NetOutput" for desc in op.input_desc]
    listed = attrs.get("attr_model_out_nodes_name")
    names = dict(enumerate(listed.list.s if listed else ()))
    outputs = [_end(names.get(at, b""), desc) for at, desc in enumerate(results)]
    soc, version, command = (
        _text(attrs[name].s).strip() or None if name in attrs else None
        for name in ("soc_version", "atc_version", "atc_cmdline")
    )
    return Om(soc, version, command, inputs, outputs)


def _attrs(holder: Any) -> dict[str, Any]:
    return {_text(attr.key): attr.value for attr in holder.attr}


def _end(name: bytes, desc: Any, is_image: bool = False) -> End:
    """An AIPP image's bytes follow its pixel format, which its shape does not show."""
    dtypes = dict(enumerate(table("ge-messages")["enums"]["DataType"]))
    dtype = numpy_name(dtypes[desc.dtype]) if desc.dtype and desc.dtype in dtypes else None
    tensor = Tensor(dtype, tuple(desc.shape.dim))
    sized = dtype in _BYTES and tensor.elements is not None and not is_image
    size = prod(desc.shape.dim) * _BYTES[str(dtype)] if sized else None
    return End(_text(name), tensor, _text(desc.layout), size)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
