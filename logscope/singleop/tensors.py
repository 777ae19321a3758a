"""Read one tensor of a description, with the faults that need no knowledge of the op."""

from dataclasses import dataclass
from typing import Any

from logscope.singleop import spellings
from logscope.singleop.faults import Fault
from logscope.singleop.fields import Fields, bracket, fits
from logscope.singleop.layouts import check_layout
from logscope.singleop.nodes import Object
from logscope.tensors.dtypes import atc_dtype
from logscope.tensors.formats import ATC_FORMATS
from logscope.tensors.shapes import count_elements

UNKNOWN_RANK = -2
MOST_ELEMENTS = 2**31 - 1

_KEYS = ("shape", "type", "format", "origin_shape", "origin_format", "shape_range", "name")
_INPUT_KEYS = ("dynamic_input", "is_const", "const_value")


@dataclass
class TensorEntry:
    """None stands for what is missing or could not be read."""

    node: Object
    where: str
    absent: bool  # it only holds an optional input's place
    dtype: str | None
    format: str | None
    shape: list[int] | None
    name: str
    group: str = ""
    const: list[Any] | None = None

    @property
    def elements(self) -> int | None:
        return count_elements(self.shape)


def read_tensor(node: Object, where: str, is_input: bool, faults: list[Fault]) -> TensorEntry:
    input_keys = tuple(key for key in _INPUT_KEYS if is_input or key in node)
    fields = Fields(node, where, _KEYS + input_keys, faults)
    dtype, layout = fields.require("type", "string"), fields.require("format", "string")
    no_dtype, no_layout = (dtype or "").upper() == "UNDEFINED", (layout or "").upper() == "RESERVED"
    if not is_input and (no_dtype or no_layout):
        fields.note("output-absent", "type" if no_dtype else "format")
    elif no_dtype != no_layout and dtype is not None and layout is not None:
        fields.note("placeholder-half", "type" if no_dtype else "format")
    tensor = TensorEntry(
        node,
        where,
        absent=is_input and no_dtype and no_layout,
        dtype=None if no_dtype or dtype is None else _dtype(fields, dtype),
        format=None if no_layout or layout is None else _format(fields, "format", layout),
        shape=fields.require("shape", "list_int"),
        name=fields.get("name", "string") or "",
    )
    origin_format = fields.get("origin_format", "string")
    if origin_format is not None and origin_format.upper() not in spellings.OTHER_FORMATS:
        origin_format = _format(fields, "origin_format", origin_format)
    origin_shape = fields.get("origin_shape", "list_int")
    ranges = fields.get("shape_range", "list_list_int")
    if tensor.shape is not None:
        if ranges is not None or "shape_range" not in node:
            _check_ranges(fields, tensor.shape, ranges or [])
        if (tensor.elements or 0) > MOST_ELEMENTS:
            fields.note("tensor-too-large", "shape")
        check_layout(fields, tensor.format, tensor.shape, origin_format, origin_shape)
    if is_input:
        tensor.group = fields.get("dynamic_input", "string") or ""
        tensor.const = _const(fields, tensor)
    else:
        for key in input_keys:
            fields.note("key-inputs-only", key)
    return tensor


def _dtype(fields: Fields, word: str) -> str | None:
    meant = atc_dtype(word)
    if not spellings.is_dtype(word):
        edits = fields.respell("type", meant)
        fields.note("dtype-unknown", "type", edits, found=word, meant=meant)
    return meant


def _format(fields: Fields, key: str, word: str) -> str | None:
    meant = spellings.format_meant(word)
    if word.upper() not in ATC_FORMATS:
        fields.note("format-unknown", key, fields.respell(key, meant), found=word, meant=meant)
    return meant


def _check_ranges(fields: Fields, shape: list[int], ranges: list[list[int]]) -> None:
    dynamic = sum(dim < 0 for dim in shape)
    key = "shape_range" if "shape_range" in fields.node else "shape"
    if UNKNOWN_RANK in shape:
        if len(shape) > 1:
            fields.note("unknown-rank-mixed", "shape", shape=shape)
        elif ranges:
            fields.note("unknown-rank-range", key)
    elif len(ranges) != dynamic:
        edits = fields.respell(key, _ranges_of_dynamic_dims(shape, ranges))
        example = [[1, -1]] * dynamic or None
        facts = {"shape": shape, "given": len(ranges), "needed": dynamic, "example": example}
        fields.note("range-count", key, edits, **facts)
    if min([0, *shape]) < UNKNOWN_RANK:
        fields.note("dim-negative", "shape", dim=min(shape))
    for bounds in ranges:
        if len(bounds) != 2:
            fields.note("range-not-pair", key, range=bounds)
        elif bounds[1] != -1 and bounds[0] > bounds[1]:
            fields.note("range-empty", key, range=bounds)


def _ranges_of_dynamic_dims(shape: list[int], ranges: list[list[int]]) -> list[list[int]] | None:
    """Logs give a range for every dim. Those that only repeat a fixed dim can go."""
    if len(ranges) != len(shape):
        return None
    pairs = list(zip(shape, ranges, strict=True))
    if any(dim >= 0 and bounds != [dim, dim] for dim, bounds in pairs):
        return None
    return [bounds for dim, bounds in pairs if dim < 0]


def _const(fields: Fields, tensor: TensorEntry) -> list[Any] | None:
    node = fields.node
    is_const = fields.get("is_const", "bool")
    if "const_value" not in node:
        if is_const and tensor.elements != 0:
            fields.note("const-without-value", "is_const")
        return None
    if not is_const:
        fields.note("const-not-marked", "const_value")
        return None
    if tensor.dtype and tensor.dtype not in spellings.CONST_DTYPES:
        fields.note("const-dtype", "const_value", dtype=tensor.dtype)
        return None
    if fits(node["const_value"], "int"):
        values = [node["const_value"]]
        edits = bracket(node.members["const_value"].value) if tensor.elements == 1 else []
        fields.note("const-not-array", "const_value", edits, right=values if edits else None)
        return values
    if not isinstance(node["const_value"], list):
        fields.note("const-not-array", "const_value")
        return None
    integer = tensor.dtype in spellings.INTEGER_RANGES
    numbers: list[Any] | None = fields.get("const_value", "list_int" if integer else "list_float")
    if numbers is not None:
        _check_values(fields, tensor, numbers)
    return numbers


def _check_values(fields: Fields, tensor: TensorEntry, values: list[Any]) -> None:
    if tensor.elements not in (None, len(values)):
        facts = {"given": len(values), "needed": min(tensor.elements or 0, 2**63)}
        fields.note("const-length", "const_value", shape=tensor.shape, **facts)
    if not values or not tensor.dtype:
        return
    whole = spellings.INTEGER_RANGES.get(tensor.dtype)
    for value in {min(values), max(values)}:
        if value not in whole if whole else abs(value) > spellings.LARGEST_FLOATS[tensor.dtype]:
            fields.note("const-overflow", "const_value", value=value, dtype=tensor.dtype)
