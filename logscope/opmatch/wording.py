"""Put a refused call's verdict into words, from messages/diff.toml."""

from dataclasses import replace

from logscope.findings import Confidence, Evidence, Finding, Location
from logscope.knowledge import Rule
from logscope.knowledge.checks import check_finding, checks
from logscope.messages import Language, say
from logscope.messages.templates import fill
from logscope.opmatch.entries import Entry
from logscope.opmatch.passages import Passage
from logscope.opmatch.results import Difference, Failure
from logscope.opmatch.spans import field_span, message_span
from logscope.opmatch.table import beside_closest
from logscope.tensors.dtypes import atc_dtype
from logscope.tensors.formats import ATC_FORMATS

_RULES = {
    "opType": "type-not-loaded",
    "inputCount": "tensor-count-differs",
    "outputCount": "tensor-count-differs",
    "DataType": "dtype-differs",
    "Format": "format-differs",
    "StorageFormat": "storage-format-differs",
    "Shape": "shape-differs",
    "shapeRange": "range-on-static",
    "memtype": "memtype-differs",
    "isConst": "const-differs",
    "constValue": "const-value-differs",
    "attr": "attr-differs",
    "evicted": "evicted",
}
_RULES_BY_REASON = {
    "range": "dim-out-of-range",
    "unknown-dim": "unknown-dim-executed",
    "value-range": "value-out-of-range",
    "float-digits": "attr-prints-alike",
    "attr-types": "attr-prints-alike",
    "attr-types-logged": "attr-prints-alike",
}
_DIFFERENCES_NAMED = 4


def _rule(difference: Difference | None) -> Rule:
    name = difference and (_RULES_BY_REASON.get(difference.why) or _RULES[difference.field])
    return checks("diff")[f"op-model-{name or 'cause-unseen'}"]


def _facts(failure: Failure, difference: Difference | None) -> dict[str, str]:
    facts = {"op_type": failure.op_type}
    if failure.candidates:
        model = failure.candidates[0].model
        facts |= {"model": model.path, "map": model.map}
    if difference:
        where, field, loaded, executed, _, _ = difference
        facts |= {"where": where, "field": field, "loaded": loaded, "executed": executed}
    return {name: value for name, value in facts.items() if value}


def _switches(failure: Failure, difference: Difference | None) -> dict[str, str]:
    """Empty facts, which only choose among a text's `<<...>>` alternatives."""
    names = [difference.why.replace("-", "_")] if difference else []
    if difference and difference.field == "isConst":
        names.append("const_model" if difference.loaded == "1" else "const_call")
    if difference and not difference.certain:
        names.append("suspected")
    if failure.candidates:
        names.append("from_file" if failure.candidates[0].model.from_file else "compiled")
    return {f"if_{name}": "" for name in names}


def _values(failure: Failure, difference: Difference | None) -> dict[str, str]:
    return _facts(failure, difference) | _switches(failure, difference) | _described(difference)


def _described(difference: Difference | None) -> dict[str, str]:
    """The call's dtype or format as a description spells it, if one can."""
    field, value = (difference.field, difference.executed) if difference else ("", "")
    spelling = atc_dtype(value) if field == "DataType" else value if value in ATC_FORMATS else None
    return {"described": spelling} if spelling else {}


def headline(failure: Failure, language: Language) -> str:
    return fill(_rule(failure.lead).text[language].title, _values(failure, failure.lead))


def reason(failure: Failure, language: Language) -> str:
    return fill(_rule(failure.lead).text[language].cause, _values(failure, failure.lead))


def ways_out(failure: Failure, language: Language) -> list[str]:
    """For each kind of difference, the change to the caller and the change to the model."""
    kinds: dict[tuple[str, str, str], list[Difference]] = {}
    for one in failure.differences:
        kinds.setdefault((_rule(one).id, one.loaded, one.executed), []).append(one)
    fixes: list[str] = []
    for same in list(kinds.values())[:_DIFFERENCES_NAMED] or [[]]:
        first = same[0]._replace(where=", ".join(one.where for one in same)) if same else None
        templates = _rule(first).text[language].fixes
        fixes += (fill(template, _values(failure, first)) for template in templates)
    return [fix for fix in dict.fromkeys(fixes) if fix]


def confidence_of(failure: Failure) -> Confidence:
    certain = any(one.certain for one in failure.differences)
    return "high" if certain and failure.refusal.verdict else "medium"


def to_finding(failure: Failure, language: Language) -> Finding:
    refusal = failure.refusal
    first, others = failure.lead, failure.differences[1:]
    location = failure.location
    evidence = [_quote(refusal.verdict)] if refusal.verdict else []
    if refusal.call and refusal.call.entry is not refusal.verdict:
        evidence.insert(0, _quote_field(refusal.call, first))
    if not refusal.verdict:
        location = Location(evidence[0].file, evidence[0].line)
    if failure.candidates and first:
        model = failure.candidates[0].model
        evidence.insert(0, _quote_field(model.passage, first))
        evidence += [_quote(model.evicted)] if first.field == "evicted" and model.evicted else []
    values = _values(failure, first)
    finding = check_finding(_rule(first), values, location, language, evidence)
    notes = [_also(one, language) for one in others[:_DIFFERENCES_NAMED]]
    if len(others) > _DIFFERENCES_NAMED:
        notes.append(say("diff.more-differences", language, n=len(others) - _DIFFERENCES_NAMED))
    if not refusal.verdict:
        notes.append(say("diff.no-verdict", language))
    if failure.models > 1 and first:
        notes.append(say("diff.closest-of", language, n=failure.models))
    return replace(
        finding,
        confidence=confidence_of(failure),
        fixes=failure.fixes,
        notes=[*notes, *failure.unseen],
        facts=_facts(failure, first),
        count=failure.count,
        comparison=beside_closest(failure),
    )


def _also(difference: Difference, language: Language) -> str:
    phrase = "diff.also-differs" if difference.certain else "diff.also-suspect"
    what = f"{difference.where} {difference.field}".removesuffix(" attr")
    return say(phrase, language, what=what, **difference._asdict())


def _quote(entry: Entry) -> Evidence:
    return Evidence(entry.file, entry.line, entry.text, message_span(entry.text))


def _quote_field(passage: Passage, difference: Difference | None) -> Evidence:
    """The line of the descriptor that shows the field."""
    for entry in (passage.entry, *passage.more):
        if difference and (found := field_span(entry.text, difference.where, difference.field)):
            focus, mark = found
            return Evidence(entry.file, entry.line, entry.text, focus, (mark,))
    return _quote(passage.entry)
