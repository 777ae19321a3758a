"""Which nodes a converter can work out ahead of time, so that they need no kernel."""

from logscope.onnx.graph import Model, Node, Scope

SHAPE_READERS = ("Shape", "Size")
RANDOM_OPS = ("Random", "Bernoulli", "Multinomial")


def folded_nodes(model: Model, any_shape: bool = False) -> set[Node]:
    """The nodes fed only by constants and fixed shapes, or with `any_shape` by open shapes too."""
    folded: set[Node] = set()

    def is_constant(scope: Scope, name: str) -> bool:
        owner = scope.owner(name)
        return owner is not None and (name in owner.weights or owner.producers.get(name) in folded)

    for node in model.nodes():
        if node.subgraphs or node.op.startswith(RANDOM_OPS) or not model.schemas.get(node.kind):
            continue
        inputs = node.inputs
        if all(is_constant(node.scope, name) for name in inputs) or (
            node.op in SHAPE_READERS
            and (any_shape or node.scope.tensor(inputs[0]).elements is not None)
        ):
            folded.add(node)
    return folded
