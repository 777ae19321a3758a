"""Whether the toolkit lists a kernel for each node, with its dtypes, on the chip.

Fusion can rewrite an op that has none, so every finding here is a warning.
"""

from collections import defaultdict
from typing import NamedTuple

from logscope.knowledge.signatures import signature_of
from logscope.onnx.faults import Faults
from logscope.onnx.folding import folded_nodes
from logscope.onnx.graph import Model, Node
from logscope.onnx.parsers import parser_for
from logscope.onnx.toolkit import Kernel, Toolkit, read_kernels

_VARIANTS = ("D", "V2", "V2D")  # what graph passes turn an op into, with other inputs
_FUSED = {"StridedSliceV2": "StridedSlice"}  # even where the op has a kernel of its own
_DATA_INPUTS = ("x", "x1")

Dtypes = tuple[str | None, ...]


class _Refusal(NamedTuple):
    op: str
    position: int
    dtype: str
    listed: set[str]


def check_kernels(model: Model, toolkit: Toolkit, soc: str, family: str, faults: Faults) -> None:
    if not (kernels := read_kernels(toolkit, soc, family, faults)):
        return
    faults.notice("kernels-checked", soc=soc, toolkit=toolkit.root)
    folded = folded_nodes(model)
    on_ai_cpu: list[Node] = []
    for kind in model.schemas:
        parser = parser_for(model, kind)
        nodes = [node for node in model.nodes_of(kind) if node not in folded]
        if not parser or not parser.becomes or not nodes:
            continue
        fused = _FUSED.get(str(parser.becomes))
        if fused and any(fused + variant in kernels for variant in ("", *_VARIANTS)):
            continue
        direct = isinstance(parser.becomes, str)
        ops = [parser.becomes] if isinstance(parser.becomes, str) else parser.becomes
        if any(op + variant in kernels for op in ops if op not in kernels for variant in _VARIANTS):
            continue
        if not any(op in kernels for op in ops):
            faults.add("onnx-kernel-not-listed", nodes, soc=soc, ascend_ops=faults.listed(ops))
            continue
        by_dtypes = defaultdict(list)
        for node in nodes:
            by_dtypes[tuple(tensor.dtype for tensor in node.input_tensors())].append(node)
        options = [(op, kernel) for op in ops for kernel in kernels.get(op, [])]
        for dtypes, alike in by_dtypes.items():
            refusals = [_refusal(op, kernel, dtypes, direct) for op, kernel in options]
            serving = [kernel for (_, kernel), no in zip(options, refusals, strict=True) if not no]
            if not serving:
                _report_dtype([each for each in refusals if each], alike, soc, faults)
            elif not any(kernel.on_ai_core for kernel in serving):
                on_ai_cpu += alike
    if on_ai_cpu:
        op_types = faults.listed(node.op for node in on_ai_cpu)
        faults.add("onnx-kernel-on-ai-cpu", on_ai_cpu, soc=soc, op_types=op_types)


def _refusal(op: str, kernel: Kernel, dtypes: Dtypes, direct: bool) -> _Refusal | None:
    signature = signature_of(op)
    names = [slot.name for slot in signature.inputs] if signature else []
    # If the node expands to several ops, only its first input can be mapped to theirs.
    pairs = [
        (at, at if direct else 0) for at, name in enumerate(names) if direct or name in _DATA_INPUTS
    ]
    for at, source in pairs:
        dtype = dtypes[source] if source < len(dtypes) else None
        listed = kernel.dtypes(at, names[at])
        cast = dtype == "float32" and "float16" in listed  # by the default precision mode
        if dtype and listed and dtype not in listed and not cast:
            return _Refusal(op, source, dtype, listed)
    return None


def _report_dtype(refusals: list[_Refusal], nodes: list[Node], soc: str, faults: Faults) -> None:
    first = refusals[0]
    same_input = (each for each in refusals if each.position == first.position)
    faults.add(
        "onnx-kernel-dtype-not-listed",
        nodes,
        drawn=True,
        soc=soc,
        ascend_op=first.op,
        input=first.position,
        dtype=first.dtype,
        supported=", ".join(sorted({dtype for each in same_input for dtype in each.listed})),
    )
