"""Nodes whose output shape depends on the data, which no fixed `--input_shape` settles."""

from typing import TYPE_CHECKING

from logscope.onnx.faults import Faults

if TYPE_CHECKING:
    from logscope.onnx.graph import Model

# The inputs whose values decide each operator's output shape.
SIZING_INPUTS = {
    "NonZero": (0,),
    "Unique": (0,),
    "Compress": (1,),
    "Range": (0, 1, 2),
    "ConstantOfShape": (0,),
    **dict.fromkeys(("Reshape", "Expand", "Tile", "TopK"), (1,)),
    "Slice": (1, 2, 4),
}


def check_data_shapes(model: "Model", soc: str, faults: Faults) -> None:
    from logscope.onnx.folding import folded_nodes

    folded = folded_nodes(model, any_shape=True)
    nodes = []
    for node in model.nodes():
        for at, name in enumerate(node.proto.input if node.op in SIZING_INPUTS else ()):
            scope = node.scope.owner(name) if at in SIZING_INPUTS[node.op] else None
            if scope and name not in scope.weights and scope.producers.get(name) not in folded:
                nodes.append(node)
                break
    # Inference may have settled the shape all the same, as behind an If that shapes decide.
    nodes = [n for n in nodes if any(n.scope.tensor(out).elements is None for out in n.outputs)]
    if nodes:
        op_types = faults.listed(node.op for node in nodes)
        faults.add("onnx-shape-from-data", nodes, soc=soc, op_types=op_types)
