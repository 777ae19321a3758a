"""What makes a rule or a scope well formed. Tests check ours, and loading checks a user's."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

import regex

from logscope.findings import Confidence
from logscope.knowledge.categories import CATEGORIES
from logscope.knowledge.derive import DERIVATIONS
from logscope.knowledge.rules import ROLES, Text
from logscope.messages.templates import required_facts
from logscope.parse import Level
from logscope.parse.prefixes import message_starts
from logscope.structure.scopes import CLEARING
from logscope.structure.triggers import spellings
from logscope.structure.types import ACTIONS, KINDS, REOPENINGS, ScopeType

Fault = tuple[str, Mapping[str, object]]  # a phrase in messages/rules.toml, and its values

STALL_FACTS = ("times", "first_line")
_SHORTEST_TRIGGER = 3
_LISTS = (
    "triggers",
    "until_triggers",
    "levels",
    "explained_by",
    "clears",
    "pairs",
    "borrows",
    "key",
    "samples",
    "counter_samples",
)
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("id", "role", "category", "confidence", "derive", "also", "refusal"), (str,)),
    **dict.fromkeys(_LISTS, (list,)),
    **dict.fromkeys(("en", "zh", "expect"), (dict,)),
    "match": (str, list),
    **dict.fromkeys(("teardown", "fatal", "node", "any_process"), (bool,)),
    **dict.fromkeys(("tolerated_seconds", "lasts"), (int,)),
    "until": (str,),
    "waits": (bool, str),
}
_SCOPE_TEXTS = "id kind name inside beside passes_inside outcome reopened category sample"
_SCOPE_FLAGS = "output_follows covers_previous covers_all any_process restarts needs_verdict"
_SCOPE_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_SCOPE_TEXTS.split(), (str,)),
    **dict.fromkeys(_SCOPE_FLAGS.split(), (bool,)),
    **dict.fromkeys(("triggers", "frequent", "inner", "aliases", "streak", *ACTIONS), (list,)),
}
_TEXT_TYPES = {name: (list,) if name == "fixes" else (str,) for name in Text._fields}
_TYPE_NAMES = {
    str: '"..."',
    list: '["...", "..."]',
    dict: "{ ... }",
    bool: "true | false",
    int: "30",
}


def faults_in(entry: dict[str, Any]) -> Iterator[Fault]:
    """Each step relies on those before it, so take only the first fault."""
    texts = {language: entry[language] for language in ("en", "zh") if language in entry}
    yield from _shape_faults(entry, _TYPES, ("id", "role", "triggers", "match"))
    for language, text in texts.items():
        yield from _shape_faults(text, _TEXT_TYPES, ("title",), f"{language}.")
    if entry["role"] == "cause":
        yield from _shape_faults(entry, _TYPES, ("category", *(() if texts else ("en",))))
    if entry["role"] == "recovery" and "pairs" in entry:
        yield from _shape_faults(entry, _TYPES, ("clears",))
    if "lasts" in entry:
        yield from _shape_faults(entry, _TYPES, ("until", "until_triggers", *(texts or ["en"])))
    yield from _choice_faults(
        entry,
        role=ROLES,
        category=CATEGORIES,
        confidence=get_args(Confidence),
        derive=tuple(DERIVATIONS),
        levels=get_args(Level),
    )
    if short := [
        trigger for trigger in entry["triggers"] if len(trigger.encode()) < _SHORTEST_TRIGGER
    ]:
        yield "short-trigger", {"value": short[0], "n": _SHORTEST_TRIGGER}
    facts = {*entry.get("borrows", []), *(STALL_FACTS if "lasts" in entry else ())}
    for source in (*_listed(entry["match"]), entry.get("until", "")):
        try:
            facts |= set(regex.compile(source).groupindex)
        except regex.error as error:
            yield "pattern", {"reason": error}
    for text in () if "derive" in entry else texts.values():
        sentences = [sentence for value in text.values() for sentence in _listed(value)]
        for name in {name for sentence in sentences for name in required_facts(sentence)} - facts:
            yield "fact", {"name": name}


def scope_faults(entry: dict[str, Any]) -> Iterator[Fault]:
    """Callers take only the first fault.

    Each pattern must match a sample line that has a trigger.
    """
    yield from _shape_faults(entry, _SCOPE_TYPES, ("id", "kind", "sample"))
    yield from _choice_faults(
        entry, kind=KINDS, category=CATEGORIES, reopened=REOPENINGS, outcome=(*CLEARING, "failed")
    )
    scope = ScopeType(entry)
    triggers = [*scope.triggers, *scope.frequent, *scope.inner]
    if not scope.actions:
        yield "missing", {"field": "opens, passed, failed"}
    if "" in triggers or not (scope.triggers or scope.frequent):
        yield "missing", {"field": "triggers"}
    if scope.streak and not _is_streak(scope.streak, entry["sample"]):
        yield "scope-sample", {"field": "streak", "pattern": scope.streak[-1]}
    for action, sources in scope.actions.items():
        lines = entry["sample"].splitlines()
        sought = [
            line for line in lines if any(trigger in f"\n{line}" for trigger in spellings(triggers))
        ]
        for source in sources:
            try:
                pattern = regex.compile(source)
            except regex.error as error:
                yield "pattern", {"reason": error}
                continue
            starts = (
                (line, at)
                for line in (lines if action == "quotes" else sought)
                for at in message_starts(line)
            )
            if not any(pattern.match(line, at) for line, at in starts):
                yield "scope-sample", {"field": action, "pattern": source}


def _is_streak(streak: list[str], sample: str) -> bool:
    try:
        trigger, unit = streak
        return trigger in sample and bool(
            re.search(b"(?m)^(?:%b)$" % unit.encode(), sample.encode())
        )
    except (ValueError, re.error):
        return False


def _choice_faults(entry: dict[str, Any], **choices: tuple[str, ...]) -> Iterator[Fault]:
    for name, allowed in choices.items():
        for value in _listed(entry.get(name, [])):
            if value not in allowed:
                yield "choice", {"field": name, "value": value, "allowed": ", ".join(allowed)}


def _shape_faults(
    table: dict[str, Any],
    types: Mapping[str, tuple[type, ...]],
    required: tuple[str, ...],
    prefix: str = "",
) -> Iterator[Fault]:
    for name, value in table.items():
        if name not in types:
            yield "field", {"field": prefix + name, "allowed": ", ".join(sorted(types))}
        items = value if isinstance(value, list) else []
        if not isinstance(value, types[name]) or not all(isinstance(one, str) for one in items):
            yield "type", {"field": prefix + name, "form": _TYPE_NAMES[types[name][0]]}
    yield from (("missing", {"field": prefix + name}) for name in required if not table.get(name))


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
