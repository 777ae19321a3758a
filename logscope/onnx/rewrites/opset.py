"""Move a model to another opset."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial

import numpy
from onnx import (
    ModelProto,
    NodeProto,
    defs,
    helper,
    inliner,
    numpy_helper,
    shape_inference,
    version_converter,
)

from logscope.onnx.graph import Model, Node
from logscope.onnx.names import FreshNames
from logscope.onnx.order import set_nodes
from logscope.onnx.refusals import refusal
from logscope.onnx.rewrites.constants import constant_of
from logscope.onnx.rewrites.cut import prune

# Before opset 13 these flattened every dimension from their axis on.
_ALONG_AN_AXIS = ("Softmax", "LogSoftmax", "Hardmax")
_ONE_AXIS_SINCE = 13


def candidates(proto: ModelProto, opset: int, typed: Model) -> Iterator[ModelProto]:
    """Models that may be the same at `opset`; the checker and a run decide.

    onnx's converter comes first, but it goes downwards for few operators.
    """
    ranks = {
        node.outputs[0]: node.scope.tensor(node.outputs[0]).rank
        for node in typed.nodes()
        if node.op in _ALONG_AN_AXIS and node.outputs
    }
    proto = _without_newer_ops(proto, opset)
    converted: list[ModelProto] = []
    with suppress(version_converter.ConvertError):
        refusal(lambda: converted.append(version_converter.convert_version(proto, opset)))
    yield from map(_with_fitting_ir, converted)
    yield _with_fitting_ir(_lowered(Model(deepcopy(proto)), opset, ranks))


def _with_fitting_ir(proto: ModelProto) -> ModelProto:
    """Toolchains that need an old opset also refuse a new IR version."""
    with suppress(ValueError):  # an opset that onnx has no IR version for
        needed = helper.find_min_ir_version_for(proto.opset_import, ignore_unknown=True)
        if not proto.functions:  # functions need IR 8, and non-input weights IR 4
            proto.ir_version = min(proto.ir_version, max(needed, 4))
    return proto


def _without_newer_ops(proto: ModelProto, opset: int) -> ModelProto:
    """Inline the operators that the opset lacks, such as Gelu before 20, as ONNX defines them."""
    results = [proto]
    for _ in range(2):  # a definition may use another such operator, usually CastLike
        newer = [
            ("", kind.op)
            for kind, schema in Model(results[-1]).schemas.items()
            if schema and not kind.domain and not defs.has(kind.op, opset)
        ]
        if newer:
            refusal(partial(_inline, results, newer))
    return results[-1]


def _inline(results: list[ModelProto], ops: list[tuple[str, str]]) -> None:
    typed = shape_inference.infer_shapes(results[-1])  # a definition depends on the dtypes
    weights = typed.graph.initializer
    typed.graph.value_info.extend(
        helper.make_tensor_value_info(each.name, each.data_type, each.dims) for each in weights
    )
    inlined = inliner.inline_selected_functions(typed, ops, inline_schema_functions=True)
    inlined.graph.ClearField("value_info")
    results.append(inlined)


def _lowered(model: Model, opset: int, ranks: dict[str, int | None]) -> ModelProto:
    """The same nodes, written as the older definitions have them."""
    fresh = FreshNames.of(model)
    for scope in reversed(model.scopes):
        protos = []
        for node in scope.nodes:
            new = model.schemas[node.kind]
            if not new or node.kind.domain or not defs.has(node.op, opset):
                protos.append(node.proto)
                continue
            protos += _older_form(node, new, defs.get_schema(node.op, opset), fresh)
            if node.op in _ALONG_AN_AXIS and opset < _ONE_AXIS_SINCE <= new.since_version:
                protos[-1:] = _on_last_axis(node, ranks.get(node.proto.output[0]), fresh)
        set_nodes(scope.graph, protos)
    for entry in model.proto.opset_import:
        entry.version = entry.version if entry.domain else opset
    prune(model.proto, keep_inputs=True)
    return model.proto


def _older_form(
    node: Node, new: defs.OpSchema, old: defs.OpSchema, fresh: FreshNames
) -> list[NodeProto]:
    """The node, after any constants that it now needs."""
    proto, added = node.proto, []
    for attribute in proto.attribute[:]:
        known = new.attributes.get(attribute.name)
        if known and attribute.name not in old.attributes:
            default = known.default_value.type and helper.get_attribute_value(known.default_value)
            # An older Split counts its outputs.
            if attribute.name == "num_outputs" or default == helper.get_attribute_value(attribute):
                proto.attribute.remove(attribute)
    # Axes, sizes and bounds were attributes before they became inputs.
    for at in reversed(range(len(old.inputs), min(len(proto.input), len(new.inputs)))):
        was, value = old.attributes.get(new.inputs[at].name), constant_of(node, at)
        if was and value is not None and value.size:
            listed = value.tolist() if was.type != was.type.INTS else value.ravel().tolist()
            proto.attribute.append(helper.make_attribute(was.name, listed))
        elif proto.input[at]:
            break
        del proto.input[at]
    for at in range(1, 3) if node.op == "Resize" else ():  # `roi` and `scales` had to be there
        if at < len(proto.input) and not proto.input[at]:
            name = proto.input[at] = fresh.like(f"{node.name}_empty")
            empty = numpy_helper.from_array(numpy.zeros(0, numpy.float32))
            added.append(helper.make_node("Constant", [], [name], name, value=empty))
    return [*added, proto]


def _on_last_axis(node: Node, rank: int | None, fresh: FreshNames) -> list[NodeProto]:
    proto, axis = node.proto, node.attribute("axis", -1)
    proto.ClearField("attribute")
    # With no known rank, the axis may well be the last.
    proto.attribute.append(helper.make_attribute("axis", rank - 1 if rank else axis))
    if not rank or axis % rank == rank - 1:
        return [proto]
    order = list(range(rank))
    order[axis], order[-1] = order[-1], order[axis]
    moved, result = fresh.like(f"{node.name}_axis_last"), fresh.like(f"{node.name}_axis_back")
    before = helper.make_node("Transpose", proto.input[:], [moved], moved, perm=order)
    after = helper.make_node("Transpose", [result], proto.output[:], result, perm=order)
    proto.input[0], proto.output[0] = moved, result
    return [before, proto, after]
