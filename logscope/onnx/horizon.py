"""Where Horizon's toolchain is expected to run each node, and which limits it breaks."""

from collections import defaultdict
from typing import Any, NamedTuple

from logscope.onnx.faults import Faults
from logscope.onnx.folding import folded_nodes
from logscope.onnx.graph import Model, Node
from logscope.onnx.marches import Limits, limits_of, march_limits, reported_opsets
from logscope.onnx.report import Placement
from logscope.tensors.shapes import Tensor

_BROADCASTING = {
    *("Add", "Sub", "Mul", "Div", "Pow", "Sum", "Max", "Min"),
    *("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"),
}


class _Breach(NamedTuple):
    """A broken limit: a rule of messages/model.toml, and a phrase of the same name."""

    name: str
    facts: tuple[tuple[str, Any], ...] = ()


class _Verdict(NamedTuple):
    place: str
    breaches: tuple[_Breach, ...] = ()
    remark: str = ""


def _breach(name: str, **facts: object) -> _Breach:
    return _Breach(name, tuple(facts.items()))


def check_horizon(model: Model, march: str, faults: Faults) -> list[Placement]:
    limits = march_limits(march, faults.language)
    _versions(model, march, limits, faults)
    folded = folded_nodes(model)
    breaking: dict[tuple[str, _Breach], list[Node]] = defaultdict(list)
    unexplained: dict[str, list[Node]] = defaultdict(list)
    placements = []
    for node in model.nodes():
        verdict = _Verdict("folded") if node in folded else _judge(node, march, limits)
        reasons = [faults.say(verdict.remark)] if verdict.remark else []
        for breach in verdict.breaches:
            breaking[node.op, breach].append(node)
            reasons.append(faults.say(breach.name, **dict(breach.facts)))
        if not verdict.breaches:
            unexplained[verdict.place].append(node)
        placements.append(Placement(node.name, node.op, verdict.place, reasons))
    common: dict[str, Any] = {"march": march, "compiler": limits["compiler"]}
    for (_, breach), nodes in breaking.items():
        drawn = bool(breach.facts)
        faults.add(f"horizon-{breach.name}", nodes, drawn=drawn, **common, **dict(breach.facts))
    for place, rule in (("cpu", "horizon-cpu-expected"), ("unknown", "horizon-place-unknown")):
        if nodes := unexplained[place]:
            faults.add(rule, nodes, op_types=faults.listed(node.op for node in nodes), **common)
    return placements


def _versions(model: Model, march: str, limits: Limits, faults: Faults) -> None:
    opset = model.opsets.get("")
    if opset and opset not in limits.get("opsets", [opset]):
        opsets = ", ".join(map(str, limits["opsets"]))
        faults.add("horizon-opset", march=march, opset=opset, opsets=opsets)
    if opset and (span := reported_opsets(march)) and not span[0] <= opset <= span[1]:
        faults.add("horizon-opset-reported", march=march, opset=opset, low=span[0], high=span[1])
    version = model.proto.ir_version
    if version > limits.get("ir_version", version):
        faults.add("horizon-ir-version", march=march, given=version, most=limits["ir_version"])


def _judge(node: Node, march: str, limits: Limits) -> _Verdict:
    op = limits_of(march, str(node.kind))
    place = op["place"]
    if place == "unsupported":
        why = (
            "unlisted" if op.get("unlisted") else "reported" if op.get("unconfirmed") else "refused"
        )
        return _Verdict(place, (_Breach(f"op-{why}"),))
    if op.get("unconfirmed"):
        return _Verdict(place, remark="unconfirmed")
    inputs = node.input_tensors() or [Tensor()]
    if refusals := _refusals(inputs, op):
        return _Verdict("unsupported", refusals)
    if place == "bpu" and op.get("cpu_by_default"):
        return _Verdict("cpu", _cpu_breaches(inputs, op), "cpu-by-default")
    data = max(inputs, key=lambda each: each.rank or 0) if node.op in _BROADCASTING else inputs[0]
    if place == "bpu" and (breaches := _bpu_breaches(data, op, limits)):
        return _Verdict("cpu", breaches + _cpu_breaches(inputs, op))
    if place == "cpu":
        return _Verdict(place, _cpu_breaches(inputs, op))
    ranks = op.get("bpu_rank") or limits.get("usual_rank")
    if place == "bpu" and ranks and ranks[1] is not None:
        if data.rank is None:
            return _Verdict("unknown", remark="rank-not-known")
        if not _holds(ranks, data.rank):  # the chip's general rule; the op may be exempt
            return _Verdict("unknown", remark="rank-unusual")
    return _Verdict(place, remark="often-cpu" if op.get("often_cpu") else "")


def _holds(ranks: list[Any], rank: int) -> bool:
    low, high = ranks
    return bool(low <= rank and (high is None or rank <= high))


def _refusals(inputs: list[Tensor], op: Limits) -> tuple[_Breach, ...]:
    breaches = []
    rank = max(tensor.rank or 0 for tensor in inputs)
    if "rank" in op and not _holds(op["rank"], rank):
        breaches.append(_breach("rank-refused", rank=rank, most=op["rank"][1]))
    for dtype in op.get("refused", "").split():
        if positions := [str(at) for at, tensor in enumerate(inputs) if tensor.dtype == dtype]:
            breaches.append(_breach("dtype-refused", dtype=dtype, input=", ".join(positions)))
    return tuple(breaches)


def _bpu_breaches(data: Tensor, op: Limits, limits: Limits) -> tuple[_Breach, ...]:
    breaches = []
    if "bpu_rank" in op and data.rank is not None and not _holds(op["bpu_rank"], data.rank):
        ranks = "-".join(map(str, dict.fromkeys(op["bpu_rank"])))
        breaches.append(_breach("bpu-rank", rank=data.rank, ranks=ranks))
    sizes = [("elements", data.elements)]
    if data.shape and len(data.shape) == 4:  # the limits are stated for N, C, H and W
        fixed = [dim if isinstance(dim, int) else 0 for dim in data.shape]
        sizes += [("batch", fixed[0]), ("extent", max(fixed[1:]))]
    for what, size in sizes:
        if size and size > limits.get(what, size):
            breaches.append(_breach("bpu-size", size=size, most=limits[what], **{what: size}))
    return tuple(breaches)


def _cpu_breaches(inputs: list[Tensor], op: Limits) -> tuple[_Breach, ...]:
    checked = zip(
        inputs, (op.get("cpu", "").split(), op.get("cpu_indices", "").split()), strict=False
    )
    return tuple(
        _breach("cpu-dtype", dtype=tensor.dtype, input=at, supported=", ".join(dtypes))
        for at, (tensor, dtypes) in enumerate(checked)
        if dtypes and tensor.dtype and tensor.dtype not in dtypes
    )
