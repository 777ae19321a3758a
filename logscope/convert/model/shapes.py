"""Findings for the nodes whose shapes or dtypes do not work out."""

import shlex
from collections import defaultdict
from functools import lru_cache

from logscope.convert.model import concat
from logscope.convert.model.faults import Faults
from logscope.convert.model.graph import Kind, Model, Node
from logscope.convert.model.inference import Inference
from logscope.convert.model.tensors import Tensor, show_shape
from logscope.findings import Confidence

_MOST_DRAWN = 50


def check_shapes(model: Model, inference: Inference, resized: bool, faults: Faults) -> None:
    notes = [faults.say("resized")] if resized else []
    alike = defaultdict(list)
    for node, reason in inference.shape_faults.items():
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
    _reshapes(model, notes, faults)
    _convolutions(model, notes, faults)
    if inference.stale:
        faults.add("onnx-annotations-stale", reason=inference.stale)


def _sureness(node: Node) -> Confidence | None:
    """A branch that is never taken may be pruned before its shapes matter."""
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


def _reshapes(model: Model, notes: list[str], faults: Faults) -> None:
    wrong = []
    for node in model.nodes_of(Kind("", "Reshape")):
        proto, tensor = node.proto, node.scope.tensor
        inputs, outputs = proto.input, proto.output
        if inputs and outputs:
            before, after = tensor(inputs[0]), tensor(outputs[0])
            if _differ_in_size(before, after):
                wrong.append((node, before, after))
    if wrong:
        node, before, after = wrong[0]
        faults.add(
            "onnx-reshape-count",
            [each for each, _, _ in wrong],
            confidence=_sureness(node),
            drawn=True,
            notes=notes,
            shape=show_shape(before.shape),
            target=show_shape(after.shape),
            given=before.elements,
            needed=after.elements,
        )


def _convolutions(model: Model, notes: list[str], faults: Faults) -> None:
    wrong = []
    for node in model.nodes_of(Kind("", "Conv")):
        inputs, tensor = node.proto.input, node.scope.tensor
        if len(inputs) < 2:
            continue
        data, weight = tensor(inputs[0]).shape, tensor(inputs[1]).shape
        if data and weight and len(data) == len(weight) > 2:
            given, per_group = data[1], weight[1]
            if isinstance(given, int) and isinstance(per_group, int) and given != per_group:
                needed = per_group * node.attribute("group", 1)
                if given != needed:
                    wrong.append((node, given, needed))
    if wrong:
        node, given, needed = wrong[0]
        nodes = [each for each, _, _ in wrong]
        faults.add(
            "onnx-conv-channels",
            nodes,
            confidence=_sureness(node),
            drawn=True,
            notes=notes,
            given=given,
            needed=needed,
        )
