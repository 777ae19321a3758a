"""Carry fixed input shapes through the arithmetic on shapes, as a converter's folding does.

onnx's inference follows values through few operators, and through fewer at older opsets, so it
loses a transformer's shapes at the first computed Reshape. Here the top graph is inferred again
node by node, and short tensors are evaluated on the way. Layers repeat, so each distinct step is
worked out once.
"""

import warnings
from functools import lru_cache
from math import prod
from typing import NamedTuple, cast

import numpy
from onnx import (
    AttributeProto,
    GraphProto,
    NodeProto,
    TensorProto,
    TypeProto,
    ValueInfoProto,
    defs,
    helper,
    numpy_helper,
    shape_inference,
)
from onnx.reference import ReferenceEvaluator

from logscope.onnx.graph import Kind, Model, Node
from logscope.onnx.refusals import refusal
from logscope.onnx.tensors import tensor_of_type
from logscope.onnx.weights import is_external

_SHAPE = Kind("", "Shape")
_MOST_ELEMENTS = 64
_MOST_SCALES = 8
_FLOATS = (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE)
# Before opset 16 these have no inference of their own.
_UNINFERRED = ("GreaterOrEqual", "LessOrEqual")
_COMPARISON = defs.get_schema("GreaterOrEqual", 16)
# What exporters compute shapes with.
_ARITHMETIC = {
    *("Constant", "ConstantOfShape", "Identity", "Cast", "Range", "Expand", "Tile"),
    *("Gather", "Slice", "Split", "Concat", "Reshape", "Squeeze", "Unsqueeze", "Transpose"),
    *("Add", "Sub", "Mul", "Div", "Mod", "Neg", "Pow", "Sqrt", "Floor", "Ceil", "Min", "Max"),
    *("ReduceProd", "Equal", "Less", "Greater", "Not", "Where"),
}


class _Known(NamedTuple):
    """Serialised, so that it can be a key."""

    type: bytes
    value: bytes | None = None
    fixed: bool = False


class _Step(NamedTuple):
    outputs: list[_Known | None]
    complaint: str | None = None


def propagate_shapes(model: Model, left_out: set[Node]) -> dict[Node, str]:
    """Sharpens the top graph's types, and returns the faults that come to light."""
    scope = model.root
    if _SHAPE not in scope.kinds:
        return {}
    known = _Table(model)
    steps: dict[object, _Step] = {}
    faults = {}
    skipped = {node.at for node in left_out if node.scope is scope} | scope.subgraphs.keys()
    kinds = {at: k for k, places in scope.kinds.items() if model.schemas[k] for at in places}
    for at, proto in enumerate(scope.protos):
        if at in skipped or at not in kinds:
            continue
        inputs, outputs = tuple(map(known.__getitem__, proto.input[:])), proto.output[:]
        attributes = map(AttributeProto.SerializeToString, proto.attribute[:])
        key = (kinds[at], inputs, len(outputs), "" in outputs, *attributes)
        step = steps.get(key)
        if step is None:
            step = steps[key] = _step(model, kinds[at], proto, inputs)
        if step.complaint:
            faults[Node(scope, at)] = step.complaint
        for name, result in zip(outputs, step.outputs, strict=False):
            if result and name:
                known.learn(name, result)
    return faults


class _Table(dict[str, _Known | None]):
    def __init__(self, model: Model) -> None:
        self._scope = model.root

    def __missing__(self, name: str) -> _Known | None:
        weight = self._scope.weights.get(name)
        if weight is None:
            info = self._scope.types.get(name)
            self[name] = _known(info.type) if info and info.type.ByteSize() else None
            return self[name]
        dims = weight.dims[:]
        known = _weight_type(weight.data_type, *dims)
        # Floats take part only as scales, and the values of other weights would make each step new.
        most = _MOST_SCALES if weight.data_type in _FLOATS else _MOST_ELEMENTS
        if prod(dims) <= most and weight.data_location != TensorProto.EXTERNAL:
            nameless = TensorProto.FromString(weight.SerializeToString())
            nameless.ClearField("name")
            known = known._replace(value=nameless.SerializeToString())
        self[name] = known
        return known

    def learn(self, name: str, result: _Known) -> None:
        if not result.fixed:
            before = self._scope.types.get(name)
            if before and tensor_of_type(before.type).shape is not None:
                return
        self[name] = result
        self._scope.types[name] = _nameless(result.type)


@lru_cache(maxsize=4096)
def _nameless(kind: bytes) -> ValueInfoProto:
    return ValueInfoProto(type=TypeProto.FromString(kind))


@lru_cache(maxsize=4096)
def _weight_type(data_type: int, *dims: int) -> _Known:
    return _known(helper.make_tensor_type_proto(data_type, dims))


def _known(kind: TypeProto, value: TensorProto | None = None) -> _Known:
    data = None if value is None else value.SerializeToString()
    return _Known(kind.SerializeToString(), data, tensor_of_type(kind).elements is not None)


def _step(model: Model, kind: Kind, node: NodeProto, inputs: tuple[_Known | None, ...]) -> _Step:
    given = {name: each for name, each in zip(node.input, inputs, strict=True) if each}
    schema = _COMPARISON if kind.op in _UNINFERRED else model.schemas[kind]
    if not schema or given.keys() != set(node.input) - {""}:
        return _Step([])
    types = {name: TypeProto.FromString(each.type) for name, each in given.items()}
    values = {name: TensorProto.FromString(e.value) for name, e in given.items() if e.value}
    results: dict[str, TypeProto] = {}
    imports = model.proto.opset_import[:]
    complaint = refusal(
        lambda: results.update(
            shape_inference.infer_node_outputs(schema, node, types, values, None, imports)
        )
    )
    if complaint:
        is_about_shapes = complaint.startswith("[ShapeInferenceError]")
        return _Step([], complaint.partition("] ")[2].rstrip(".") if is_about_shapes else None)
    sizes = [tensor_of_type(each).elements for each in results.values()]
    short = sizes and all(size is not None and size <= _MOST_ELEMENTS for size in sizes)
    computed = _evaluate(model, kind, node, types, values) if short else {}
    typed = {name: each for name, each in results.items() if each.ByteSize()}
    return _Step([_known(typed[n], computed.get(n)) if n in typed else None for n in node.output])


def _evaluate(
    model: Model,
    kind: Kind,
    node: NodeProto,
    types: dict[str, TypeProto],
    values: dict[str, TensorProto],
) -> dict[str, TensorProto]:
    graph = GraphProto(node=[node])  # given a bare node, the evaluator ignores the opset
    try:
        if kind == _SHAPE:
            shape = cast(tuple[int, ...], tensor_of_type(types[node.input[0]]).shape)
            feeds = {node.input[0]: numpy.broadcast_to(False, shape)}
        elif kind.op in _ARITHMETIC and values.keys() == types.keys() and not is_external(node):
            feeds = {name: numpy_helper.to_array(value) for name, value in values.items()}
        else:
            return {}
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # a division by zero gives no value
            arrays = ReferenceEvaluator(graph, model.opsets).run(node.output[:], feeds)
        pairs = zip(node.output, arrays, strict=True)
        return {name: numpy_helper.from_array(numpy.asarray(array)) for name, array in pairs}
    except Exception:  # the evaluator raises whatever numpy does; the value stays unknown
        return {}
