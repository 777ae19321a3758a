"""What a parser plugin refuses of an operator that it otherwise reads."""

from collections.abc import Callable
from typing import Any

from onnx import helper

from logscope.knowledge.tables import table
from logscope.onnx.faults import Faults
from logscope.onnx.graph import Kind, Model, Node

_FLOAT_TOLERANCE = 1e-5  # the Selu plugin's
# How a row of the table tests an attribute's value, which is None when the node has none.
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "is": lambda value, listed: value in listed,
    "is_not": lambda value, listed: value not in listed,
    "longer_than": lambda value, most: isinstance(value, list) and len(value) > most,
    "shorter_than": lambda value, least: isinstance(value, list) and len(value) < least,
    "differs_from": lambda value, only: (
        isinstance(value, float) and abs(value - only) > _FLOAT_TOLERANCE
    ),
}


def check_plugins(model: Model, faults: Faults) -> None:
    for refusal in table("onnx-refusals")["refusals"]:
        kind = Kind("", refusal["op"])
        if kind not in model.schemas or model.opsets.get("", 0) < refusal.get("since", 0):
            continue
        refused = {node: facts for node in model.nodes_of(kind) if (facts := _why(node, refusal))}
        if nodes := list(refused):
            facts = refused[nodes[0]]
            faults.add("onnx-parser-refuses", nodes, drawn=True, plugin=refusal["plugin"], **facts)


def _why(node: Node, refusal: dict[str, Any]) -> dict[str, Any] | None:
    """The facts of the finding, if the node is refused."""
    if "output" in refusal:
        return {"output": refusal["output"]} if len(node.proto.output) > refusal["at"] else None
    if places := refusal.get("no_inputs"):
        given = any(name for at, name in enumerate(node.proto.input) if at in places.values())
        return None if given else {"inputs": ", ".join(places)}
    if required := refusal.get("requires"):
        return next(({"attribute": n} for n in required if _value(node, n) is None), None)
    for name, tests in refusal["when"].items():
        if not all(_TESTS[test](_value(node, name), limit) for test, limit in tests.items()):
            return None
    first = next(iter(refusal["when"]))
    return {"attribute": first, "value": _value(node, first)}


def _value(node: Node, name: str) -> Any:
    found = (helper.get_attribute_value(one) for one in node.proto.attribute if one.name == name)
    value = next(found, None)
    if isinstance(value, float):
        return float(f"{value:.7g}")  # it was stored as a float32
    return value.decode(errors="replace") if isinstance(value, bytes) else value
