"""`check --op`: what is known of one ONNX operator, with no model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, ClassVar

from logscope.errors import UsageError
from logscope.findings import Report, Status
from logscope.knowledge.tables import table
from logscope.messages import Language
from logscope.onnx import chips
from logscope.onnx.data_shapes import SIZING_INPUTS
from logscope.onnx.faults import Faults
from logscope.onnx.marches import limits_of, march_limits
from logscope.onnx.options import ModelOptions
from logscope.onnx.parser_table import parsers_of, spans_of
from logscope.onnx.toolkit import Toolkit, read_kernels


@dataclass(frozen=True)
class OpReport(Report):
    subject: ClassVar[str] = "op.op"
    rows: list[str] = field(default_factory=list)
    op: dict[str, Any] = field(default_factory=dict)

    @property
    def status(self) -> Status:
        return "failed" if self.errors else "ok"

    def summary(self, language: Language) -> list[str]:
        return self.rows

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"op": self.op}


def check_op(typed: str, language: Language, options: ModelOptions) -> OpReport:
    faults = Faults(typed, language)
    op = _known_name(typed, faults)
    facts: dict[str, Any] = {"type": op}
    rows = []
    if options.for_ascend:
        rows += _on_ascend(op, options, facts, faults)
    if options.march:
        rows += _on_horizon(op, options.march, facts, faults)
    return OpReport(faults.findings, [], faults.notices, rows=rows, op=facts)


def _known_name(typed: str, faults: Faults) -> str:
    standard = (op for ops in table("horizon-nash")["places"].values() for op in ops)
    names = [*table("onnx-parsers")["parsers"], *standard]
    bare = typed.split("::")[-1] if typed.startswith(("ai.onnx::", "onnx::")) else typed
    if not bare.strip():
        raise UsageError(faults.say("op.no-name"))
    folded = {name.lower(): name for name in names}
    if bare in names or bare.lower() in folded:
        return bare if bare in names else str(folded[bare.lower()])
    if close := get_close_matches(bare.lower(), folded, 3, 0.75):
        faults.notice("op.close-names", op=bare, names=faults.listed(folded[n] for n in close))
    return bare


def _on_ascend(op: str, options: ModelOptions, facts: dict[str, Any], faults: Faults) -> list[str]:
    soc = options.soc
    toolkit = Toolkit.find(options.cann) if options.cann else None
    family = chips.check_chip(soc, toolkit, faults) if soc else None
    parsers = parsers_of(op)
    facts["opsets"] = [number for each in parsers for number in range(each.first, each.last + 1)]
    if op == "Constant":
        return [faults.say("op.built-in", op=op)]
    if not parsers:
        faults.add("op-no-known-parser", op_type=op)
        return []
    refusals = [row for row in table("onnx-refusals")["refusals"] if row["op"] == op]
    facts["refusals"] = refusals
    limits = [faults.say("op.refused", what=_condition(row, faults)) for row in refusals]
    if op in SIZING_INPUTS and chips.refuses_ranges(family):
        places = ", ".join(map(str, SIZING_INPUTS[op]))
        limits.append(faults.say("op.shape-from-data", inputs=places, soc=soc))
    if soc and family and toolkit:
        becomes = (each.becomes for each in parsers if each.becomes)
        ops = {name for each in becomes for name in ([each] if isinstance(each, str) else each)}
        limits += _kernels(sorted(ops), toolkit, soc, family, faults)
    else:
        faults.notice("kernels-need-toolkit" if soc else "op.kernels-need-soc")
    return [faults.say("op.parsed", op=op, opsets=spans_of(parsers)), *(f"  - {x}" for x in limits)]


def _condition(refusal: dict[str, Any], faults: Faults) -> str:
    if "output" in refusal:
        return faults.say("op.with-output", name=refusal["output"])
    if names := refusal.get("no_inputs"):
        return faults.say("op.without-any", names=faults.listed(names))
    if names := refusal.get("requires"):
        return faults.say("op.without-all", names=faults.listed(names))
    parts = []
    for name, tests in refusal["when"].items():
        for test, limit in tests.items():
            values = [
                each for each in (limit if isinstance(limit, list) else [limit]) if each is not None
            ]
            phrase = test.replace("_", "-") if values else "absent"
            parts.append(faults.say(f"op.{phrase}", name=name, values=", ".join(map(str, values))))
    return faults.say("op.and").join(parts)


def _kernels(
    ops: list[str], toolkit: Toolkit, soc: str, family: str, faults: Faults
) -> Iterator[str]:
    if not (kernels := read_kernels(toolkit, soc, family, faults)):
        return
    for op in ops:
        if op not in kernels:
            yield faults.say("op.no-kernel", op=op, soc=soc)
        for on_ai_core, unit in ((True, "AI Core"), (False, "AI CPU")):
            if found := [each for each in kernels.get(op, []) if each.on_ai_core == on_ai_core]:
                dtypes = {d for each in found for name in ("x", "x1") for d in each.dtypes(0, name)}
                listed = {"dtypes": ", ".join(sorted(dtypes))} if dtypes else {}
                yield faults.say("op.kernel", op=op, soc=soc, unit=unit, **listed)


def _on_horizon(op: str, march: str, facts: dict[str, Any], faults: Faults) -> list[str]:
    compiler = march_limits(march, faults.language)["compiler"]
    known = limits_of(march, op)
    facts |= {"march": march, "limits": known}
    place, common = known["place"], {"op_type": op, "march": march, "compiler": compiler}
    if place == "unsupported":
        faults.add(
            "op-reported-unsupported" if known.get("unconfirmed") else "op-refused", **common
        )
    elif place == "unknown":
        faults.add("op-place-unknown", **common)
    limits = []
    for name in ("bpu_rank", "rank"):
        if known.get(name, [0, None])[1] is not None:
            ranks = "-".join(map(str, dict.fromkeys(known[name])))
            limits.append(faults.say(f"op.{name.replace('_', '-')}", ranks=ranks))
    for name in ("refused", "cpu"):
        if known.get(name):
            limits.append(faults.say(f"op.{name}-dtypes", dtypes=known[name].replace(" ", ", ")))
    remarks = ("cpu_by_default", "often_cpu", "unconfirmed")
    limits += (faults.say(name.replace("_", "-")) for name in remarks if known.get(name))
    head = faults.say("op.placed", op=op, march=march, place=faults.say(f"place-{place}"))
    return [head, *(f"  - {limit}" for limit in limits)]
