"""End a model before a node, so that the rest can be computed on the host."""

from onnx import ModelProto, ValueInfoProto

from logscope.onnx.folding import folded_nodes
from logscope.onnx.graph import Model, Node
from logscope.onnx.order import ancestors, in_order, set_nodes


def ends_before(node: Node, model: Model) -> list[str]:
    """What the node and all that follows it read from the rest, and the outputs left untouched."""
    while node.scope.parent:
        node = node.scope.parent
    root, gone = model.root, {node}
    for each in in_order(root):
        if any(root.producers.get(name) in gone for name in each.needs):
            gone.add(each)
    constant = gone | folded_nodes(model, any_shape=True)
    read = (name for each in root.nodes if each in gone for name in each.needs)
    names = dict.fromkeys([*(output.name for output in root.graph.output), *read])
    return [
        name for name in names if name in root.producers and root.producers[name] not in constant
    ]


def with_outputs(proto: ModelProto, outputs: list[ValueInfoProto]) -> None:
    proto.graph.ClearField("output")
    proto.graph.output.extend(outputs)


def prune(proto: ModelProto, keep_inputs: bool = False) -> None:
    """Drop the nodes, weights, inputs and annotations that no output depends on."""
    root, graph = Model(proto).root, proto.graph
    names = {output.name for output in graph.output}
    kept = ancestors(root.producers[name] for name in names if name in root.producers)
    used = {name for node in kept for name in (*node.needs, *node.outputs)} | names
    used.update(root.inputs if keep_inputs else ())
    set_nodes(graph, [node.proto for node in root.nodes if node in kept])
    for entries in (graph.initializer, graph.input, graph.value_info):
        for at in reversed(range(len(entries))):
            if entries[at].name not in used:
                del entries[at]
