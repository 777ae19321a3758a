"""Name the first node whose values leave float16's range in the reference run."""

from collections.abc import Collection, Iterable

from logscope.onnx.graph import Node, Scope
from logscope.outputs.record import Fault

# Given a bound or a filler that became float16's largest, these give the same result.
_INDIFFERENT = {
    "Clip", "Min", "Max", "Less", "Greater", "LessOrEqual", "GreaterOrEqual", "Shape", "Size",
}  # fmt: skip
_ROWS_SHOWN = 20


def overflow_fault(
    graph: Scope, peaks: dict[str, float], wrong: Collection[str], not_finite: Collection[str]
) -> Fault | None:
    """`wrong` are the tensors that differ for no known reason, and `not_finite` those with NaN."""
    nodes = [node for node in graph.nodes if _tensors_beyond(node, peaks)]
    if not nodes:
        return None
    proven = _upstream(nodes, graph, not_finite)
    suspects = proven or _upstream(nodes, graph, wrong)
    first = (suspects or nodes)[0]
    tensor = _tensors_beyond(first, peaks)[0]
    facts = {
        "node": first.name,
        "op_type": first.op,
        "tensor": tensor,
        "peak": f"{peaks[tensor]:.4g}",
        # This includes nodes that only read such a value, since they would cast it to float16.
        "keep_dtype": "\n".join(node.name for node in nodes),
    }
    rows = [f"{node.name}  ({node.op})" for node in nodes[:_ROWS_SHOWN]]
    rows += [f"... ({len(nodes)})"] if len(nodes) > _ROWS_SHOWN else []
    notes = () if proven else ("note-overflow-suspect" if suspects else "note-overflow-unseen",)
    return Fault("overflow" if proven else "float16-range", facts, None, notes, tuple(rows))


def _tensors_beyond(node: Node, peaks: dict[str, float]) -> list[str]:
    if node.op == "Constant":  # atc makes a weight of it
        return []
    read = [] if node.op in _INDIFFERENT else node.inputs
    source = node.scope.producer(read[0]) if node.op == "BatchNormalization" else None
    if source and source.op == "Conv":  # atc folds it into the Conv, and its variance is gone
        read = read[:1]
    return [name for name in (*node.outputs, *read) if name in peaks]


def _upstream(nodes: list[Node], graph: Scope, tensors: Iterable[str]) -> list[Node]:
    pending, seen = list(tensors), set()
    while pending:
        producer = graph.producers.get(pending.pop())
        if producer and producer.at not in seen:
            seen.add(producer.at)
            pending += producer.needs
    return [node for node in nodes if node.at in seen]
