"""Findings for the nodes whose shapes or dtypes do not work out."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from logscope.findings import Confidence
from logscope.onnx import concat
from logscope.onnx.faults import Faults
from logscope.onnx.folding import folded_nodes
from logscope.onnx.graph import Kind, Model, Node
from logscope.onnx.inference import Inference
from logscope.tensors.shapes import Tensor, show_shape

_MOST_DRAWN = 50


class _Wrong(NamedTuple):
    node: Node
    facts: dict[str, Any]


def check_shapes(model: Model, inference: Inference, resized: bool, faults: Faults) -> None:
    notes, first = [faults.say("resized")] if resized else [], len(faults.findings)
    missed = {
        "onnx-reshape-count": list(_reshapes(model)),
        "onnx-conv-channels": list(_convolutions(model)),
    }
    failing = [*inference.shape_faults, *(each.node for found in missed.values() for each in found)]
    avoidable = _in_chosen_branches(model, failing)
    if avoidable:
        faults.add("onnx-shape-in-branch", list(avoidable), drawn=True)
    alike = defaultdict(list)
    for node, reason in inference.shape_faults.items():
        if node not in avoidable:
            alike[node.op, reason, tuple(node.input_tensors())].append(node)
    groups = list(alike.items())
    for (_, reason, _), nodes in groups[:_MOST_DRAWN]:
        if odd := concat.misfit(nodes[0]):
            _concat(nodes, odd, notes, faults)
        else:
            faults.add("onnx-shape-inference", nodes, drawn=True, notes=notes, reason=reason)
    if rest := [node for _, nodes in groups[_MOST_DRAWN:] for node in nodes]:
        faults.add("onnx-shape-inference", rest, reason=inference.shape_faults[rest[0]])
    for node, reason in inference.dtype_faults.items():
        if node not in inference.shape_faults:
            faults.add("onnx-dtype-refused", [node], drawn=True, reason=reason)
    for rule, found in missed.items():
        if wrong := [each for each in found if each.node not in avoidable]:
            nodes, sure = [each.node for each in wrong], _sureness(wrong[0].node)
            faults.add(rule, nodes, confidence=sure, drawn=True, notes=notes, **wrong[0].facts)
    # A fault comes before those that may follow from it, further down the graph.
    places = {node.name: _outermost(node).at for node in (*failing, *inference.dtype_faults)}
    faults.findings[first:] = sorted(faults.findings[first:], key=lambda f: places[f.facts["node"]])
    if inference.stale:
        faults.add("onnx-annotations-stale", reason=inference.stale)


def _outermost(node: Node) -> Node:
    return _outermost(node.scope.parent) if node.scope.parent else node


def _in_chosen_branches(model: Model, nodes: list[Node]) -> dict[Node, None]:
    """The nodes under an If that shapes decide, whose other branch is written for other shapes."""
    inner = [node for node in nodes if node.scope.parent]
    folded = folded_nodes(model, any_shape=True) if inner else set()

    def chooses(holder: Node | None) -> bool:
        if holder is None or holder.op != "If":
            return False
        return any(holder.scope.producer(name) in folded for name in holder.inputs)

    return {node: None for node in inner if any(chooses(s.parent) for s in node.scope.outwards())}


def _sureness(node: Node) -> Confidence | None:
    """A subgraph may never run."""
    return "medium" if node.scope.parent else None


def _concat(nodes: list[Node], odd: concat.Misfit, notes: list[str], faults: Faults) -> None:
    node = nodes[0]
    trace = concat.trace(node, odd, faults.language)
    faults.add(
        "onnx-concat-ranks" if odd.dim is None else "onnx-concat-sizes",
        nodes,
        confidence=_sureness(node),
        figure=trace.figure,
        notes=[*trace.notes, *notes],
        input=odd.at,
        shape=show_shape(odd.shape),
        usual=show_shape(odd.usual),
        dim=odd.dim,
        axis=node.attribute("axis", 1),
        source=trace.source.name if trace.source else None,
        flatten=flatten_options(node),
    )


def flatten_options(node: Node) -> str | None:
    if not concat.flattenable(node):
        return None
    return shlex.join(["--flatten", node.name, "-o", "fixed.onnx"])


# onnx's inference lets the next two faults through.


@lru_cache(maxsize=4096)
def _differ_in_size(before: Tensor, after: Tensor) -> bool:
    return bool(before.elements and after.elements and before.elements != after.elements)


def _reshapes(model: Model) -> Iterator[_Wrong]:
    for scope in model.scopes:
        for at in scope.kinds.get(Kind("", "Reshape"), ()):
            inputs, outputs = scope.protos[at].input, scope.protos[at].output
            if not inputs or not outputs:
                continue
            before, after = scope.tensor(inputs[0]), scope.tensor(outputs[0])
            if before is not after and _differ_in_size(before, after):
                shapes = {"shape": show_shape(before.shape), "target": show_shape(after.shape)}
                sizes = {"given": before.elements, "needed": after.elements}
                yield _Wrong(Node(scope, at), shapes | sizes)


def _convolutions(model: Model) -> Iterator[_Wrong]:
    for scope in model.scopes:
        for at in scope.kinds.get(Kind("", "Conv"), ()):
            inputs = scope.protos[at].input
            if len(inputs) < 2:
                continue
            data, weight = scope.tensor(inputs[0]).shape, scope.tensor(inputs[1]).shape
            if not (data and weight and len(data) == len(weight) > 2):
                continue
            given, per_group = data[1], weight[1]
            if isinstance(given, int) and isinstance(per_group, int) and given != per_group:
                node = Node(scope, at)
                if given != (needed := per_group * node.attribute("group", 1)):
                    yield _Wrong(node, {"given": given, "needed": needed})
