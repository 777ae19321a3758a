"""What onnx's checker refuses. It stops at the first fault, so a refusal starts a full search."""

from collections import Counter, defaultdict
from graphlib import CycleError

from onnx import checker

from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model, Node, Scope
from logscope.onnx.order import in_order, misplaced
from logscope.onnx.refusals import refusal

_ASIDE = "logscope.foreign"
# ATC reads none of these fields.
_UNREAD_BY_ATC = ("Field 'name' of 'graph'", "Field 'shape' of", "Field 'type' of", "ir_version")


def checker_refusal(model: Model, full: bool = False) -> str | None:
    """The checker's complaint, with the operators that it does not know set aside."""
    if model.foreign:
        model = model.copy()
        model.proto.opset_import.add(domain=_ASIDE, version=1)
        for node in model.nodes_of(*model.foreign):
            node.proto.domain = _ASIDE
    return refusal(lambda: checker.check_model(model.proto.SerializeToString(), full))


def check_structure(model: Model, faults: Faults) -> set[Node]:
    """Returns the nodes that are too broken for shape inference."""
    found = len(faults.findings)
    broken = _unimported(model, faults)
    complaint = checker_refusal(model)
    if complaint is None:
        return broken
    for scope in model.scopes:
        broken |= _wiring(scope, faults) | _order(scope, faults)
    broken |= _invalid_nodes(model, broken, faults)
    if any(field in complaint for field in _UNREAD_BY_ATC):
        faults.add("onnx-checker-objects", reason=gist(complaint))
    elif len(faults.findings) == found:
        faults.add("onnx-checker-refuses", reason=gist(complaint))
    return broken


def _unimported(model: Model, faults: Faults) -> set[Node]:
    broken: set[Node] = set()
    for domain in sorted({kind.domain for kind in model.schemas} - model.opsets.keys()):
        nodes = model.nodes_of(*(kind for kind in model.schemas if kind.domain == domain))
        faults.add("onnx-import-missing", nodes, domain=domain or "ai.onnx", written=domain)
        broken.update(nodes)
    return broken


def _wiring(scope: Scope, faults: Faults) -> set[Node]:
    dangling = {node: name for node in scope.nodes for name in node.inputs if not scope.owner(name)}
    if dangling:
        nodes = list(dangling)
        faults.add("onnx-input-undefined", nodes, drawn=True, tensor=dangling[nodes[0]])
    for output in scope.graph.output:
        if not scope.owner(output.name):
            faults.add("onnx-output-undefined", tensor=output.name)
    writes = Counter([*scope.given, *(name for node in scope.nodes for name in node.outputs)])
    repeats = {node: name for node in scope.nodes for name in node.outputs if writes[name] > 1}
    if repeats:
        nodes = list(repeats)
        faults.add("onnx-tensor-written-twice", nodes, tensor=repeats[nodes[0]])
    return {*dangling, *repeats}


def _order(scope: Scope, faults: Faults) -> set[Node]:
    try:
        in_order(scope)
    except CycleError as error:
        ring: list[Node] = error.args[1][:-1]
        faults.add("onnx-cycle", ring[:1], ring=faults.listed(node.name for node in ring))
        return set(misplaced(scope))
    if early := misplaced(scope):
        faults.add("onnx-nodes-unsorted", early)
    return set()


def _invalid_nodes(model: Model, broken: set[Node], faults: Faults) -> set[Node]:
    context = checker.C.CheckerContext()
    context.ir_version = min(model.proto.ir_version, checker.DEFAULT_CONTEXT.ir_version)
    context.opset_imports = {name: min(abs(n), 2**31 - 1) for name, n in model.opsets.items()}
    by_reason = defaultdict(list)
    for node in model.nodes():
        if model.schemas.get(node.kind) and not node.subgraphs and node not in broken:
            complaint = refusal(lambda: checker.check_node(node.proto, context))  # noqa: B023
            if complaint:
                reason = gist(complaint.replace(f"({node.proto.name})", ""))
                by_reason[node.op, reason].append(node)
    for (_, reason), nodes in by_reason.items():
        opset = model.opsets[nodes[0].kind.domain]
        faults.add("onnx-node-invalid", nodes, reason=reason, opset=opset)
    return {node for nodes in by_reason.values() for node in nodes}


def gist(complaint: str) -> str:
    return " ".join(complaint.partition("==> Context")[0].split()).rstrip(".")
