"""Faults that shape inference would meet, for the ops whose rules we know."""

from collections.abc import Iterator
from math import prod

from logscope.singleop.binding import Binding
from logscope.singleop.entries import Entry
from logscope.singleop.faults import Fault, fault
from logscope.singleop.fields import fits
from logscope.singleop.nodes import Array, replace_items, text_of
from logscope.singleop.tensors import TensorEntry

_CONCATS = ("Concat", "ConcatD", "ConcatV2", "ConcatV2D")
_CAFFE_DEFAULTS = {"axis": 0, "num_axes": -1}


def check_shapes(entry: Entry, inputs: Binding, outputs: Binding) -> Iterator[Fault]:
    if entry.op == "Reshape":
        yield from _reshape(entry, inputs, outputs)
    elif entry.op in _CONCATS:
        yield from _concat(entry, inputs, outputs)


def _static(tensors: list[TensorEntry]) -> list[list[int]]:
    """The shapes, if every one is fixed and is the logical shape as well."""
    known = all(t.elements is not None and "origin_shape" not in t.node for t in tensors)
    return [tensor.shape or [] for tensor in tensors] if known else []


def _const(tensors: list[TensorEntry]) -> list[int]:
    values = tensors[0].const if tensors else None
    return values if values and all(type(value) is int for value in values) else []


def _reshape(entry: Entry, inputs: Binding, outputs: Binding) -> Iterator[Fault]:
    attrs = entry.attrs or {}
    caffe = [
        attrs[name]
        for name, default in _CAFFE_DEFAULTS.items()
        if entry.value_of(name) not in (None, default)
    ]
    target = _const(inputs.of("shape"))
    shapes = _static(inputs.of("x") + outputs.of("y"))
    if caffe and "shape" not in attrs:
        edits = []
        # The attrs are surely the mistake when the second input already gives the output's shape.
        if shapes[1:] == [target] and isinstance(array := entry.node["attr"], Array):
            kept = [text_of(node) for node in array if node.get("name") not in (*_CAFFE_DEFAULTS,)]
            edits = [replace_items(array, kept)]
        settings = ", ".join(f"`{attr.name}` = {attr.value}" for attr in caffe)
        yield fault("reshape-axis", caffe[0].node.at("name"), edits, settings=settings)
    if len(shapes) == 2:
        before, after = shapes
        span = outputs.of("y")[0].node.at("shape")
        if prod(before) != prod(after):
            yield fault("reshape-size", span, before=before, after=after)
        elif target and min(target) > 0 and target != after and not caffe:
            yield fault("output-shape", span, shape=after, inferred=target)


def _concat(entry: Entry, inputs: Binding, outputs: Binding) -> Iterator[Fault]:
    axis = next(iter(_const(inputs.of("concat_dim"))), entry.value_of("concat_dim"))
    parts = inputs.of("x")
    shapes = _static(parts)
    if not shapes or not fits(axis, "int") or not all(map(prod, shapes)):
        return
    first, axis = shapes[0], int(axis)
    if not -len(first) <= axis < len(first):
        holder = inputs.of("concat_dim")
        span = holder[0].node.at("const_value") if holder else entry.node.at("attr")
        yield fault("concat-axis", span, axis=axis, rank=len(first))
        return
    axis %= len(first)
    for tensor, shape in zip(parts, shapes, strict=True):
        others_differ = shape[:axis] + shape[axis + 1 :] != first[:axis] + first[axis + 1 :]
        if len(shape) != len(first) or others_differ:
            yield fault(
                "concat-shapes", tensor.node.at("shape"), shape=shape, first=first, axis=axis
            )
            return
    joined = [*first[:axis], sum(shape[axis] for shape in shapes), *first[axis + 1 :]]
    for shape in _static(outputs.of("y")):
        if shape != joined:
            span = outputs.of("y")[0].node.at("shape")
            yield fault("output-shape", span, shape=shape, inferred=joined)
