"""Whether ATC can read each node. It looks a parser up by domain, imported opset and operator."""

from onnx import defs

from logscope.knowledge.tables import table
from logscope.onnx.faults import Faults
from logscope.onnx.graph import DEFAULT_DOMAIN, Kind, Model
from logscope.onnx.parser_table import Parser, parsers_of, spans_of

_BUILT_IN = Kind("", "Constant")  # read at any opset
_NO_PARSER = ("E19010", "E13010", "E16002")
_OLDEST_REGISTERED = 8


def parser_for(model: Model, kind: Kind) -> Parser | None:
    opset = model.opsets.get(kind.domain, 0)
    return next((each for each in parsers_of(kind) if each.first <= opset <= each.last), None)


def unused_domains(model: Model) -> list[str]:
    used = {kind.domain for kind in model.schemas}
    used.update(entry.domain for each in model.proto.functions for entry in each.opset_import)
    return [domain for domain in model.opsets if domain and domain not in used]


def check_parsers(model: Model, faults: Faults) -> None:
    _imports(model, faults)
    imported = (kind for kind in model.schemas if kind.domain in model.opsets)
    unparsed = [kind for kind in imported if kind != _BUILT_IN and not parser_for(model, kind)]
    oldest, newest = table("onnx-parsers")["documented"]
    opset = model.opsets.get("", newest)
    if not _OLDEST_REGISTERED <= opset <= newest:
        by_opset = [kind for kind in unparsed if not kind.domain and parsers_of(kind)]
        if by_opset:
            faults.add(
                "onnx-opset-too-new" if opset > newest else "onnx-opset-too-old",
                codes=_NO_PARSER,
                opset=opset,
                oldest=oldest,
                newest=newest,
                op_types=faults.listed(by_opset),
            )
        unparsed = [kind for kind in unparsed if kind not in by_opset]
    for kind in unparsed:
        opset = model.opsets[kind.domain]
        faults.add(
            _why_unparsed(model, kind),
            model.nodes_of(kind),
            codes=_NO_PARSER,
            opset=opset,
            domain=kind.domain or None,
            full_type=f"{kind.domain or DEFAULT_DOMAIN}::{opset}::{kind.op}",
            opsets=spans_of(parsers_of(kind)) or None,
        )


def _why_unparsed(model: Model, kind: Kind) -> str:
    if kind in model.functions:
        return "onnx-op-is-function"
    if not kind.domain and not model.schemas[kind] and defs.has(kind.op):
        return "onnx-op-outside-opset"
    return "onnx-op-other-opsets" if parsers_of(kind) else "onnx-op-no-known-parser"


def _imports(model: Model, faults: Faults) -> None:
    if len(model.proto.opset_import) > 1 and any(not kind.domain for kind in model.schemas):
        domains = [entry.domain or DEFAULT_DOMAIN for entry in model.proto.opset_import]
        faults.add(
            "onnx-several-imports",
            codes=["E16005"],
            imports=len(domains),
            domains=faults.listed(domains),
            unused=faults.listed(unused_domains(model)) or None,
        )
