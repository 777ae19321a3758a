"""What a parser plugin refuses of an operator that it otherwise reads."""

from typing import Any

from onnx import helper

from logscope.knowledge.tables import table
from logscope.onnx.faults import Faults
from logscope.onnx.graph import Kind, Model, Node


def check_plugins(model: Model, faults: Faults) -> None:
    for refusal in table("onnx-refusals")["refusals"]:
        if (kind := Kind("", refusal["op"])) not in model.schemas:
            continue
        if not (nodes := [node for node in model.nodes_of(kind) if _is_refused(node, refusal)]):
            continue
        facts = {name: refusal.get(name) for name in ("attribute", "output", "plugin")}
        value = _value(nodes[0], refusal.get("attribute", ""))
        faults.add("onnx-parser-refuses", nodes, drawn=True, value=value, **facts)


def _is_refused(node: Node, refusal: dict[str, Any]) -> bool:
    if "output" in refusal:
        return bool(len(node.proto.output) > refusal["at"])
    value = _value(node, refusal["attribute"])
    return value in refusal["is"] if "is" in refusal else value not in refusal["is_not"]


def _value(node: Node, name: str) -> Any:
    found = (helper.get_attribute_value(one) for one in node.proto.attribute if one.name == name)
    value = next(found, None)
    return value.decode(errors="replace") if isinstance(value, bytes) else value
