"""Find every fault in a description's text."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from logscope.knowledge.signatures import known_ops, signature_of
from logscope.singleop.attrs import check_attrs
from logscope.singleop.binding import bind
from logscope.singleop.entries import Entry, read_entries
from logscope.singleop.faults import Fault, fault
from logscope.singleop.inference import check_shapes
from logscope.singleop.nodes import set_member
from logscope.singleop.spellings import closest
from logscope.singleop.syntax import parse
from logscope.singleop.wiring import check_names, check_shared_dtypes, check_side

# Names from ONNX that look nothing like CANN's, or more like another op's.
_ONNX_NAMES = {
    "Conv": "Conv2D", "ConvTranspose": "Conv2DTranspose", "Gemm": "GEMM", "Softmax": "SoftmaxV2",
    "LogSoftmax": "LogSoftmaxV2", "BatchNormalization": "BatchNorm", "AveragePool": "AvgPoolV2",
    "LayerNormalization": "LayerNorm", "Clip": "ClipByValue", "And": "LogicalAnd",
    "Or": "LogicalOr", "Not": "LogicalNot", "ArgMax": "ArgMaxV2",
}  # fmt: skip
_MOST_OPS_SUGGESTED_FOR = 100  # each takes milliseconds


class Review(NamedTuple):
    entries: list[Entry]
    # Of the JSON, of the schema, and against the signatures. Mending one can clear the next.
    stages: tuple[list[Fault], list[Fault], list[Fault]]

    @property
    def faults(self) -> list[Fault]:
        return [found for stage in self.stages for found in stage]


def review(source: str) -> Review:
    syntax: list[Fault] = []
    schema: list[Fault] = []
    top = parse(source, syntax)
    entries = read_entries(*top, schema) if top else []
    unknown = dict.fromkeys(entry.op for entry in entries if not signature_of(entry.op))
    similar = {op: similar_ops(op) for op in list(unknown)[:_MOST_OPS_SUGGESTED_FOR]}
    meaning = [
        found._replace(facts={"op_type": entry.op or "?"} | found.facts)
        for entry in entries
        for found in _check_entry(entry, similar.get(entry.op, []))
    ]
    return Review(entries, (syntax, schema, meaning))


@cache
def similar_ops(op: str) -> list[str]:
    return [_ONNX_NAMES[op]] if op in _ONNX_NAMES else closest(op, known_ops(), 3)


def _check_entry(entry: Entry, similar: list[str]) -> Iterator[Fault]:
    signature = signature_of(entry.op)
    if signature is None:
        if entry.op:
            yield _unknown_op(entry, similar)
        yield from check_names(entry.inputs or [], None, inputs=True)
        yield from check_names(entry.outputs or [], None, inputs=False)
        return
    bindings = []
    for key, slots, tensors in (
        ("input_desc", signature.inputs, entry.inputs),
        ("output_desc", signature.outputs, entry.outputs),
    ):
        binding = None if tensors is None else bind(slots, tensors)
        bindings.append(binding)
        if tensors is not None:
            yield from check_names(tensors, binding, inputs=key == "input_desc")
            yield from check_side(entry, key, slots, tensors, binding)
    inputs, outputs = bindings
    if entry.attrs is not None:
        counted = inputs if any(slot.dynamic for slot in signature.inputs) else outputs
        yield from check_attrs(entry, entry.attrs, signature, counted)
    if inputs and outputs:
        yield from check_shared_dtypes(inputs.pairs + outputs.pairs)
        yield from check_shapes(entry, inputs, outputs)


def _unknown_op(entry: Entry, similar: list[str]) -> Fault:
    # An ONNX name may differ only in case from an op with other inputs.
    same_word = [op for op in similar if op.lower() == entry.op.lower()]
    sure = same_word and entry.op not in _ONNX_NAMES
    edits = [set_member(entry.node, "op", same_word[0])] if sure else []
    return fault("op-unknown", entry.node.at("op"), edits, similar=", ".join(similar) or None)
