"""Compute a node in another dtype, between inserted Casts."""

from collections import defaultdict

import numpy
from onnx import NodeProto, TensorProto, helper

from logscope.onnx.graph import Model, Node, Scope
from logscope.onnx.names import FreshNames
from logscope.onnx.order import set_nodes

# Not float16: on a CPU, ONNX Runtime computes it as float32, so a run would show nothing.
DTYPES = ("float32", "float64", "int8", "int16", "int32", "int64", "uint8")


def cast_nodes(nodes: list[Node], dtype: str, typed: Model, whole: Model) -> list[Node]:
    """`nodes` are of `typed`, and `whole` is changed. Returns those that had an input to cast."""
    fresh = FreshNames.of(whole)
    around: dict[Scope, dict[int, list[NodeProto]]] = defaultdict(dict)
    done = []
    for node in nodes:
        twin = whole.twin_of(node, typed)
        if protos := _surrounded(node, twin.proto, dtype, typed, fresh):
            around[twin.scope][twin.at] = protos
            done.append(node)
    for scope in (scope for scope in reversed(whole.scopes) if scope in around):
        groups = (around[scope].get(at, [proto]) for at, proto in enumerate(scope.protos))
        set_nodes(scope.graph, [proto for group in groups for proto in group])
    return done


def _surrounded(
    node: Node, proto: NodeProto, dtype: str, typed: Model, fresh: FreshNames
) -> list[NodeProto]:
    schema = typed.schemas[node.kind]
    if not schema or not schema.inputs:
        return []
    spelling = f"tensor({TensorProto.DataType.Name(_number(dtype)).lower()})"
    # The last of an operator's parameters may stand for many.
    formals = [schema.inputs[min(at, len(schema.inputs) - 1)] for at in range(len(proto.input))]
    movable = {
        formal.type_str: had
        for formal, tensor in zip(formals, node.input_tensors(), strict=True)
        if (had := tensor.dtype) in (*DTYPES, "float16")
        and had != dtype
        and spelling in formal.types
    }
    # Indices stay integers when the data becomes float32, and the other way round.
    alike = {name: had for name, had in movable.items() if ("float" in had) == ("float" in dtype)}
    chosen = alike or {name: had for name, had in movable.items() if name == formals[0].type_str}
    before, after = [], []
    stem = node.scope.names[node.at]
    for at, formal in enumerate(formals):
        if formal.type_str in chosen and proto.input[at]:
            name = fresh.like(f"{stem}_cast_in")
            before.append(
                helper.make_node("Cast", [proto.input[at]], [name], name, to=_number(dtype))
            )
            proto.input[at] = name
    for at, output in enumerate(proto.output):
        formal = schema.outputs[min(at, len(schema.outputs) - 1)]
        if output and (had := chosen.get(formal.type_str)):
            name = proto.output[at] = fresh.like(f"{stem}_cast_out")
            after.append(helper.make_node("Cast", [name], [output], name, to=_number(had)))
    return [*before, proto, *after] if before else []


def _number(dtype: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(numpy.dtype(dtype)))
