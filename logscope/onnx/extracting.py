"""Cut one node out of a model, with what it takes to fail the same way."""

from onnx import GraphProto, ModelProto, TensorProto, ValueInfoProto, helper

from logscope.errors import UsageError
from logscope.onnx.faults import Faults
from logscope.onnx.folding import SHAPE_READERS, folded_nodes
from logscope.onnx.graph import Model, Node, Scope
from logscope.onnx.weights import is_external

_Value = tuple[Scope, str]


def extract(node: Node, model: Model, whole: Model, faults: Faults) -> ModelProto:
    """`model` has the types, and `whole` the weights.

    Constants and the arithmetic on shapes come along, since ATC treats them unlike inputs. So does
    a node whose result has no known rank. External weights become inputs, and are not read.
    """
    if node.subgraphs and is_external(whole.twin_of(node, model).proto):
        raise UsageError(faults.say("cannot-extract", name=node.name))
    kept, leaves = _ancestry(node, model, whole)
    fed = None
    if node.inputs and all(name in scope.weights for scope, name in leaves):
        fed = node.inputs[0]  # ATC refuses a graph without an input
        kept, leaves = _ancestry(node, model, whole, fed)
    wholes = dict(zip(model.scopes, whole.scopes, strict=True))
    graph = GraphProto(name="extracted")
    external = []
    for scope, name in leaves:
        weight = wholes[scope].weights.get(name)
        if weight is None or name == fed:
            graph.input.append(_typed(scope, name))
            continue
        is_inline = weight.data_location != TensorProto.EXTERNAL
        if is_inline:
            graph.initializer.append(weight)
        else:
            external.append(name)
        if not is_inline or model.proto.ir_version < 4:  # before IR 4, weights are inputs too
            graph.input.append(_typed(scope, name))
    for each in kept:
        graph.node.append(whole.twin_of(each, model).proto)
        if not each.proto.name:
            graph.node[-1].name = each.name
        if each != node and not model.schemas.get(each.kind):
            graph.value_info.extend(_typed(each.scope, name) for name in each.outputs)
    graph.output.extend(_result(node, name) for name in node.outputs)

    proto = ModelProto(ir_version=model.proto.ir_version, producer_name="logscope", graph=graph)
    proto.opset_import.extend(model.proto.opset_import)
    if any(kind in model.functions for kind in Model(proto).schemas):
        proto.functions.extend(whole.proto.functions)
    faults.notice("extracted", name=node.name, n=len(kept))
    if any(node.scope.tensor(name).shape is None for name in node.inputs):
        faults.notice("ranks-unknown")
    if external:
        faults.notice("weights-as-inputs", names=faults.listed(external))
    return proto


def _ancestry(
    node: Node, model: Model, whole: Model, fed: str | None = None
) -> tuple[list[Node], list[_Value]]:
    """The nodes to keep, in order, and the tensors that none of them produces, `fed` among them."""
    folded = folded_nodes(model, any_shape=True)
    kept: list[Node] = []
    leaves: dict[_Value, None] = {}
    seen = {node}
    stack = [(node, iter(node.needs))]
    while stack:
        current, needs = stack[-1]
        name = next(needs, None)
        if name is None:
            kept.append(stack.pop()[0])
            continue
        scope = current.scope.owner(name) or current.scope
        producer = scope.producers.get(name)
        only_shape = current != node and current.op in SHAPE_READERS
        wanted = (producer in folded and not only_shape) or scope.tensor(name).shape is None
        if (
            not producer
            or not wanted
            or name == fed
            or is_external(whole.twin_of(producer, model).proto)
        ):
            leaves[scope, name] = None
        elif producer not in seen:
            seen.add(producer)
            stack.append((producer, iter(producer.needs)))
    cut = [(scope, name) for scope, name in leaves if scope.producers.get(name) not in seen]
    if any(scope.producers.get(name) in seen for scope, name in leaves):
        # A node that was cut off for one user came along for another, and later.
        depth = {scope: at for at, scope in enumerate(model.scopes)}
        kept.sort(key=lambda each: (depth[each.scope], each.at))
    return kept, cut


def _typed(scope: Scope, name: str) -> ValueInfoProto:
    if name in scope.weights:
        weight = scope.weights[name]
        return helper.make_tensor_value_info(name, weight.data_type, weight.dims)
    declared = (
        info for info in (*scope.graph.output, *scope.graph.value_info) if info.name == name
    )
    info = scope.types.get(name) or next(declared, ValueInfoProto())
    return ValueInfoProto(name=name, type=info.type)


def _result(node: Node, name: str) -> ValueInfoProto:
    """A node that fails gives no type, but a graph's output must have one: take its input's."""
    info = _typed(node.scope, name)
    if not info.type.ByteSize() and node.inputs:
        first = node.inputs[0]
        info.type.CopyFrom(_typed(node.scope.owner(first) or node.scope, first).type)
        for dim in info.type.tensor_type.shape.dim:
            dim.Clear()
    return info
