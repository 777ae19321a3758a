"""Work out every tensor's type, and find the nodes at which that fails.

A sound model takes one strict pass. Any other is inferred again from a copy without its
annotations, which ATC does not read, and without the nodes that onnx cannot infer, after which it
would report nothing.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError
from typing import NamedTuple

from onnx import GraphProto, ModelProto, shape_inference

from logscope.onnx.graph import Model, Node, Scope, graphs_in
from logscope.onnx.order import in_order, set_nodes
from logscope.onnx.refusals import refusal

_MOST_DTYPE_FAULTS = 8  # each costs a pass, since onnx stops at the first
_BLAME = re.compile(r".*node name: #(\d+)\.(\d+)\): (?:\[\w+\] )?(.*)")
_STALE = re.compile(r"[^\n]*?([^\]:\n]*(?:existing (?:shape|elem)|inconsistent type)[^\n]*)")
# onnx infers some operators through a body of other nodes, and some of those bodies have bugs.
_IN_DEFINITION = "Inference error(s): (op_type:Constant)"
VALUE_UNREAD = "external tensors"


class Inference(NamedTuple):
    shape_faults: dict[Node, str]
    dtype_faults: dict[Node, str]
    stale: str | None = None  # how the model's annotations contradict its nodes


class _Pass(NamedTuple):
    inferred: ModelProto | None
    complaint: str


def infer(model: Model, broken: set[Node], resized: bool) -> Inference:
    """Fills each scope's `types`. `resized` says that the annotations are for other inputs."""
    first = _Pass(None, "") if broken else _run(model.proto, strict=True, dtypes=True)
    if first.inferred and not model.foreign:
        _take_types(model.root, first.inferred.graph)
        return Inference({}, {})

    left_out = broken | set(model.nodes_of(*model.foreign))
    probe = _probe(model, left_out, resized)
    # Following values through Shape, Gather and Concat can itself fail.
    inferred = _run(probe).inferred or _run(probe, values=False).inferred or probe
    for scope in Model(inferred).scopes:
        if str(scope.graph.name).isdecimal():
            _index(model.scopes[int(scope.graph.name)], scope.graph)
    shape_faults = dict(_without_follow_ons(_blamed(model, _run(probe, strict=True).complaint)))
    dtype_faults: dict[Node, str] = {}
    while len(dtype_faults) < _MOST_DTYPE_FAULTS:
        blamed = dict(_blamed(model, _run(probe, dtypes=True, values=False).complaint))
        if blamed.keys() <= dtype_faults.keys():
            break
        dtype_faults |= blamed
        probe = _probe(model, left_out | dtype_faults.keys(), resized)
    stale = None if resized or shape_faults or dtype_faults else _STALE.match(first.complaint)
    return Inference(shape_faults, dtype_faults, stale[1].strip() if stale else None)


def _run(
    proto: ModelProto, strict: bool = False, dtypes: bool = False, values: bool = True
) -> _Pass:
    results: list[ModelProto] = []
    complaint = refusal(
        lambda: results.append(shape_inference.infer_shapes(proto, dtypes, strict, values))
    )
    return _Pass(results[0] if results else None, complaint or "")


def _index(scope: Scope, graph: GraphProto) -> None:
    typed = (*graph.value_info[:], *(end for end in graph.output if end.type.ByteSize()))
    scope.types = {info.name: info for info in (*typed, *graph.input)}


def _take_types(scope: Scope, graph: GraphProto) -> None:
    _index(scope, graph)
    for at, inner_scopes in scope.subgraphs.items():
        graphs = (inner for each in graph.node[at].attribute for inner in graphs_in(each))
        for inner_scope, inner in zip(inner_scopes, graphs, strict=True):
            _take_types(inner_scope, inner)


def _probe(model: Model, left_out: set[Node], resized: bool) -> ModelProto:
    """A copy in which graphs and nodes are named by their numbers in `model`."""
    copy = model.copy()
    for number in reversed(range(len(model.scopes))):
        scope, twin = model.scopes[number], copy.scopes[number]
        graph, nodes = twin.graph, scope.nodes
        graph.name = str(number)
        with suppress(CycleError):
            nodes = in_order(scope)
        for at, proto in enumerate(twin.protos):
            proto.name = f"#{number}.{at}"
        # Only the annotations can say what an unknown operator gives.
        unknown = {name for node in left_out if node.scope is scope for name in node.outputs}
        declared = [info for info in scope.graph.value_info if info.name in unknown]
        graph.ClearField("value_info")
        graph.value_info.extend(declared)
        for info in (*graph.value_info, *graph.output):
            if info.name not in unknown:
                info.ClearField("type")
            elif resized and info.type.HasField("tensor_type"):
                info.type.tensor_type.ClearField("shape")
        set_nodes(graph, [twin.protos[node.at] for node in nodes if node not in left_out])
    return copy.proto


def _blamed(model: Model, complaint: str) -> Iterator[tuple[Node, str]]:
    for line in complaint.splitlines():
        if blame := _BLAME.match(line):
            yield Node(model.scopes[int(blame[1])], int(blame[2])), blame[3].strip().rstrip(".")


def _without_follow_ons(blamed: Iterator[tuple[Node, str]]) -> Iterator[tuple[Node, str]]:
    """Drop the failures that only follow from a type or a value that is not known."""
    for node, reason in blamed:
        if _IN_DEFINITION in reason and not node.kind.domain:
            continue
        results = ((inner, end.name) for inner in node.subgraphs for end in inner.graph.output)
        needed = (*((node.scope, name) for name in node.inputs), *results)
        if VALUE_UNREAD not in reason and all(scope.is_typed(name) for scope, name in needed):
            yield node, reason
