"""Open a batch size that an export built into the inputs and the nodes."""

from collections.abc import Iterable
from typing import Any

import numpy
from onnx import NodeProto, ValueInfoProto, helper, numpy_helper

from logscope.onnx.folding import folded_nodes
from logscope.onnx.graph import Model, Node
from logscope.onnx.names import FreshNames
from logscope.onnx.order import set_nodes
from logscope.onnx.rewrites.constants import constant_of

_NAME = "batch"
_SIZES_INPUT = {"Reshape": 1, "Resize": 3}


def batched_inputs(model: Model) -> dict[str, int]:
    """The inputs whose first dim is the same fixed size as that of the first non-scalar input."""
    shapes = {name: model.root.tensor(name).shape for name in model.root.inputs}
    firsts = {name: shape[0] for name, shape in shapes.items() if shape}
    batch = next(iter(firsts.values()), None)
    return {name: size for name, size in firsts.items() if size == batch and isinstance(size, int)}


def open_batch(typed: Model, whole: Model) -> int:
    """Changes `whole`, and returns how many nodes had the size built in.

    This takes the batch to lead each tensor, which only a run can confirm.
    """
    graph, fresh = whole.root.graph, FreshNames.of(whole)
    batched, folded = batched_inputs(typed), folded_nodes(typed)
    protos, changed = [], 0
    for node, proto in zip(typed.root.nodes, whole.root.protos, strict=True):
        sizes = None if node in folded else _constant_sizes(node)
        if sizes and (added := _opening(node, proto, sizes, fresh)):
            proto.input[_SIZES_INPUT[node.op]] = added[-1].output[0]
            protos += added
            changed += 1
        protos.append(proto)
    set_nodes(graph, protos)
    graph.ClearField("value_info")
    _open_first_dims((each for each in graph.input if each.name in batched), batched)
    _open_first_dims(graph.output, batched)
    return changed


def _constant_sizes(node: Node) -> list[int] | None:
    if node.kind.domain or node.op not in _SIZES_INPUT:
        return None
    sizes = constant_of(node, _SIZES_INPUT[node.op])
    return None if sizes is None else [int(size) for size in sizes.flat]


def _opening(node: Node, proto: NodeProto, sizes: list[int], fresh: FreshNames) -> list[NodeProto]:
    """New nodes, the last of which outputs the sizes with the batch dim open."""

    def made(op: str, inputs: list[str], **attributes: Any) -> NodeProto:
        name = fresh.like(f"{node.name}_{_NAME}")
        return helper.make_node(op, inputs, [name], name, **attributes)

    def constant(values: list[int]) -> NodeProto:
        return made("Constant", [], value=numpy_helper.from_array(numpy.array(values, numpy.int64)))

    if sizes[0] <= 0:
        return []
    if node.op == "Resize":
        if node.attribute("axes", [0])[:1] != [0]:
            return []
        shape, zero, rest = made("Shape", [proto.input[0]]), constant([0]), constant(sizes[1:])
        first = made("Gather", [shape.output[0], zero.output[0]])
        return [shape, zero, rest, first, made("Concat", [first.output[0], rest.output[0]], axis=0)]
    result = node.scope.tensor(proto.output[0])
    if -1 not in sizes:
        return [constant([-1, *sizes[1:]])]
    if result.shape and result.elements:  # only one size may be -1, so the other is written out
        return [constant([-1, *map(int, result.shape[1:])])]
    return [constant([0, *sizes[1:]])]  # 0 keeps the input's size


def _open_first_dims(ends: Iterable[ValueInfoProto], batched: dict[str, int]) -> None:
    for end in ends:
        for dim in end.type.tensor_type.shape.dim[:1]:
            if dim.dim_value in batched.values():
                dim.dim_param = _NAME
            elif dim.HasField("dim_value"):
                dim.Clear()
