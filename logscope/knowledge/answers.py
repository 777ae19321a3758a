"""Put a code, a number or a rule into words for `logscope code`."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from logscope.knowledge.catalogue import Code, catalogue
from logscope.knowledge.chip_events import action_for, category_of, meaning_of, part_of
from logscope.knowledge.numbers import Number, core_unit, ge_layout, numbers
from logscope.knowledge.rules import Rule
from logscope.messages import Language, say
from logscope.messages.templates import facts_in, fill

_COMPONENTS = {
    **{"1": "GE/ATC", "2": "FE", "3": "AI CPU", "4": "TEFusion", "C": "AutoTune", "D": "RLTune"},
    **dict.fromkeys("5678", "AI Core operators"),
    **dict.fromkeys("9AB", "TBE compiler"),
    **{"E": "Runtime", "F": "LxFusion/AutoDeploy", "G": "AOE", "H": "ACL", "I": "HCCL"},
    **{"J": "HCCP", "K": "Profiling", "L": "Driver", "M": "Queue scheduler", "N": "DVPP"},
    **{"O": "AMCT", "P": "Dump", "Z": "Operators/aclnn"},
}
FAMILIES = {  # those that callers see come first
    **{"acl": "ACL", "rt": "Runtime", "ge-acl": "GE/ACL", "aclnn": "aclnn", "hccl": "HCCL"},
    **{"torch_npu": "torch_npu", "ge-status": "GE", "ge-parser": "GE parser"},
    **{
        "ge-graph": "GE graph",
        "driver": "Driver",
        "atb": "ATB",
        "task-scheduler": "Task scheduler",
    },
    **{"rt-internal": "Runtime (internal)", "aicore-bit": "AI Core"},
}
_TORCH_CATEGORIES = {
    **dict.fromkeys(("PARAM", "TYPE", "VALUE", "PTR"), "op-argument"),
    **{"MEMORY": "device-memory", "NOT_SUPPORT": "op-unsupported", "TIMEOUT": "timeout"},
    **{"HCCL": "collective", "PERMISSION": "file-access"},
}
_MOST_LINKS = 4


@dataclass(frozen=True)
class Answer:
    """One meaning of a code. docs/codes.md describes the fields."""

    code: str
    component: str
    symbol: str
    meaning: str
    category: str = "unknown"
    causes: list[str] = field(default_factory=list)
    fixes: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    look_for: str = ""
    releases: str = ""
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def component_of(code: str) -> str:
    return "MindIE" if code.startswith("MIE") else _COMPONENTS.get(code[1:2], "")


def for_entry(entry: Code, language: Language) -> Answer:
    text = entry.text[language]
    return Answer(
        code=entry.code,
        component=FAMILIES.get(entry.family) or component_of(entry.code),
        symbol="",
        meaning=text.meaning,
        category=entry.category or "unknown",
        causes=list(text.causes),
        fixes=list(text.fixes),
        related=entry.related,
        look_for=text.look_for,
        releases=entry.releases,
    )


def for_number(number: Number, language: Language) -> Answer:
    entries = (e for e in catalogue().meanings(number.value) if e.family == number.family)
    entry = next(entries, None)
    answer = for_entry(entry, language) if entry else _without_entry(number, language)
    related = dict.fromkeys([*_links(number), *answer.related])
    related.pop(number.spelling, None)
    return replace(
        answer,
        code=number.spelling,
        symbol=number.symbol,
        related=list(related),
        notes=_layout(number, language),
    )


def _without_entry(number: Number, language: Language) -> Answer:
    component = FAMILIES[number.family]
    if number.family == "torch_npu":
        kind = number.symbol.partition(".")[2]
        meaning = say(f"codes.torch-{kind.lower()}", language)
        look_for = say("codes.torch-look-for", language)
        category = _TORCH_CATEGORIES.get(kind, "unknown")
        return Answer("", component, "", meaning, category, look_for=look_for)
    if number.public and (entry := catalogue().for_code(number.public)):
        public = for_entry(entry, language)
        meaning = say("codes.seen-as", language, public=number.public, meaning=public.meaning)
        return replace(public, component=component, meaning=meaning)
    return Answer("", component, "", say("codes.symbol-only", language, component=component))


@cache
def _inner_spellings() -> dict[tuple[str, str], list[str]]:
    """The spellings of internal codes, by the family and value of the code that each maps to."""
    found: dict[tuple[str, str], list[str]] = {}
    for number in numbers():
        if number.family != "driver":
            found.setdefault(("rt", number.public), []).append(number.spelling)
        found.setdefault(("rt-internal", number.internal), []).append(number.spelling)
    return found


def _links(number: Number) -> list[str]:
    """One fault has a number in the scheduler, one inside the runtime, and a public one."""
    outwards = [hex(int(number.internal))] if number.internal else []
    inwards = _inner_spellings().get((number.family, number.value), [])
    links = [*(inwards if len(inwards) <= _MOST_LINKS else []), *outwards]
    return [*links, number.public] if number.public else links


def _layout(number: Number, language: Language) -> list[str]:
    if number.family == "torch_npu" and number.value != "ERR99999":
        part, _, kind = number.symbol.partition(".")
        digits = {"first": number.value[3:5], "rest": number.value[5:]}
        return [say("codes.torch-layout", language, part=part, kind=kind, **digits)]
    if number.family == "aicore-bit":
        bit = int(number.value).bit_length() - 1
        unit = say(f"codes.unit-{core_unit(bit)}", language)
        return [say("codes.core-layout", language, bit=bit, unit=unit)]
    if number.family == "ge-status" and (layout := ge_layout(int(number.value))):
        return [say("codes.ge-layout", language, **layout)]
    return []


def for_chip_event(code: str, language: Language) -> Answer:
    return Answer(
        code=f"0x{code}",
        component="Chip event",
        symbol="".join(part_of(code)[:1]),
        meaning=meaning_of(code, language),
        category=category_of(code),
        fixes=[say(f"host.action-{action_for(code)}", language)],
    )


def for_rule(rule: Rule, language: Language) -> Answer:
    answer = Answer(rule.id, "logscope", "", say(f"codes.role-{rule.role}", language))
    if text := rule.text.get(language):
        names = facts_in(str(text))
        blanks = {name: f"<{name}>" for name in names if not name.startswith("if_")}
        fixes = (fill(fix, blanks) for fix in (*text.fixes, text.rerun))
        answer = replace(
            answer,
            meaning=fill(text.title, blanks),
            causes=[fill(text.cause, blanks)] if text.cause else [],
            fixes=list(filter(None, fixes)),
        )
    return replace(answer, category=rule.category or "unknown")


def for_toolkit_entry(entry: dict[str, Any], language: Language) -> Answer:
    advice = entry.get("suggestion")

    def given(name: str) -> list[str]:
        text = advice.get(name) if isinstance(advice, dict) else None
        return [str(text)] if text and text != "N/A" else []

    return Answer(
        code=entry["ErrCode"],
        component=component_of(entry["ErrCode"]),
        symbol=str(entry.get("errTitle") or ""),
        meaning=str(entry.get("ErrMessage") or ""),
        causes=given("Possible Cause"),
        fixes=given("Solution"),
        notes=[say("codes.from-toolkit", language)],
    )
