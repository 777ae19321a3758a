"""The options that name a model's ends: --out_nodes, --output_type and --input_fp16_nodes."""

from difflib import get_close_matches
from typing import TYPE_CHECKING

from logscope.knowledge.tables import table
from logscope.onnx.atc.command_line import Command
from logscope.onnx.atc.values import check_choice
from logscope.onnx.faults import Faults

if TYPE_CHECKING:
    from logscope.onnx.graph import Model, Node


def _listed(command: Command, option: str) -> list[str]:
    return command.get(option).split(";") if command.get(option) else []


def check_end_syntax(command: Command, faults: Faults) -> None:
    for option in ("out_nodes", "output_type", "input_fp16_nodes"):
        if "" in (entries := _listed(command, option)):
            faults.add("atc-line-empty-entry", option=option)
            command.options[option] = ";".join(filter(None, entries))
    ends = _listed(command, "out_nodes")
    for entry in ends:
        _, *index = entry.split(":")
        if len(index) != ends[0].count(":") or (index and not ":".join(index).isdecimal()):
            faults.add("atc-line-out-nodes-syntax", entry=entry)
            return
    types = table("atc-options")["output_types"]
    typed = _listed(command, "output_type")
    if typed and ":" not in command.get("output_type"):
        check_choice(command, "output_type", types, faults)
        return
    # A tensor's name stands for a node that only the model can tell.
    comparable = not command.is_blank("out_nodes") and all(":" in entry for entry in ends)
    for entry in typed:
        parts = [part.strip() for part in entry.split(":")]
        if len(parts) != 3 or not parts[1].isdecimal() or parts[2] not in types:
            faults.add("atc-line-output-type-syntax", entry=entry, choices=", ".join(types))
        elif comparable and (end := ":".join(parts[:2])) not in ends:
            faults.add("atc-line-output-type-unlisted", entry=end)


def check_ends(command: Command, model: "Model", faults: Faults) -> "list[Node]":
    """Returns the nodes at which `--out_nodes` cuts the graph, if they are all known."""
    root = model.root
    for name in _listed(command, "input_fp16_nodes"):
        if name not in root.inputs:
            inputs = faults.listed(root.inputs)
            faults.add("atc-line-fp16-input", codes=["E10016"], input=name, inputs=inputs)
    entries = _listed(command, "out_nodes")
    nodes = {node.name: node for node in root.nodes}
    outputs = {output.name for output in root.graph.output}
    ends: dict[str, Node] = {}  # by how the entry should be written
    mended = False
    for entry in entries:
        name, colon, index = entry.partition(":")
        node, producer = nodes.get(name), root.producers.get(name)
        if colon and not index.isdecimal():
            continue
        if colon and node:
            if len(index) < 10 and int(index) < len(node.proto.output):
                ends[entry] = node
            else:
                faults.add("atc-line-out-index", entry=entry, n=len(node.proto.output))
        elif node := producer or node:
            at = list(node.proto.output).index(name) if producer else 0
            ends[right := f"{node.name}:{at}"] = node
            if colon or name not in outputs:
                faults.add("atc-line-out-not-node", entry=entry, right=right)
                mended = True
        elif name not in root.inputs and not name.startswith("PartitionedCall_"):
            close = faults.listed(get_close_matches(name, nodes, 3)) or None
            faults.add("atc-line-out-unknown", codes=["E10016"], entry=name, closest=close)
    if len(ends) < len(entries):
        return []
    if mended:
        command.options["out_nodes"] = ";".join(ends)
    return list(ends.values())
