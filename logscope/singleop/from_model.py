"""Write descriptions of an ONNX model's nodes."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from logscope.errors import UsageError
from logscope.knowledge.signatures import signature_of, spread_over
from logscope.messages import Language, say
from logscope.onnx import require_onnx
from logscope.singleop import writing
from logscope.singleop.entries import LONGEST_FILE_NAME
from logscope.singleop.nodes import to_text
from logscope.singleop.writing import CannotDescribeError, Json, Written

if TYPE_CHECKING:
    from logscope.onnx.graph import Node


def describe_nodes(
    path: str, names: list[str] | None, input_shape: str | None, language: Language
) -> Written:
    """With no names, every node but the constants. Nodes that are alike share one entry."""
    require_onnx(language)
    from logscope.onnx.analysis import open_model
    from logscope.onnx.faults import Faults, listed
    from logscope.onnx.names import Finder
    from logscope.onnx.reading import UnreadableModel
    from logscope.onnx.weights import files_of

    faults = Faults(path, language)
    try:
        model, _, externals = open_model(faults, input_shape)
    except UnreadableModel as error:
        raise UsageError(f"{path}: {error}") from error
    for finding in faults.findings:
        if finding.severity == "error" and finding.category == "tool-option":
            raise UsageError(finding.title)
    if names:
        finder = Finder(model)
        nodes = [finder.one(name, language) for name in names]
    else:
        nodes = [node for node in model.nodes() if node.op != "Constant"]

    entries: dict[str, Json] = {}
    file_names: set[str] = set()
    left_out: dict[tuple[str, str], list[str]] = defaultdict(list)
    for node in nodes:
        try:
            entry = _describe(node, model.opsets.get("", 0))
            if (text := to_text(entry)) not in entries:
                writing.require_sound(entry, language)
                entries[text] = {"op": entry["op"], "name": _file_name(node, file_names)} | entry
        except CannotDescribeError as error:
            left_out[str(node.kind), error.why(language)].append(node.name)

    notices = [
        say(
            "singleop.nodes-left-out",
            language,
            n=len(which),
            op=op,
            names=listed(which, language),
            reason=reason,
        )
        for (op, reason), which in left_out.items()
    ]
    if any('"shape_range"' in text for text in entries):
        notices.append(say("singleop.dynamic-dims", language))
    if not names:
        counts = {"described": len(nodes) - sum(map(len, left_out.values())), "n": len(nodes)}
        notices.append(say("singleop.nodes-described", language, distinct=len(entries), **counts))
    return Written(list(entries.values()), notices, files_of(path, externals))


def _describe(node: "Node", opset: int) -> Json:
    from logscope.singleop.mappings import MAPPINGS
    from logscope.singleop.onnx_nodes import OnnxNode

    if node.kind.domain or node.op not in MAPPINGS:
        raise CannotDescribeError("no-mapping")
    try:
        call = MAPPINGS[node.op](OnnxNode(node, opset))
        signature = signature_of(call.op)
        assert signature
        attrs = [(name, signature.attrs[name].type, value) for name, value in call.attrs.items()]
        slots = spread_over(signature.inputs, len(call.inputs)) or []
        inputs = [writing.named(slots[at], each) for at, each in enumerate(call.inputs)]
        entry = writing.entry(call.op, inputs, call.outputs, attrs)
        to_text(entry)
    # A model may lack any input or attribute that its schema requires, or give it another type.
    except (IndexError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise CannotDescribeError("malformed") from error
    return entry


def _file_name(node: "Node", taken: set[str]) -> str:
    stem = re.sub(r"[^A-Za-z0-9._-]+", "_", node.name).strip("_.") or node.op
    name = stem = stem[-(LONGEST_FILE_NAME - 8) :]
    if name in taken:
        name = f"{stem}_{len(taken)}"
    while name in taken:
        name += "_"
    taken.add(name)
    return name
