"""What makes a rule well formed. Ours are checked by the tests, and a user's as they load."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

import regex

from logscope.findings import Confidence
from logscope.knowledge.derive import DERIVATIONS
from logscope.knowledge.rules import ROLES, Text
from logscope.knowledge.vocabulary import categories
from logscope.messages.templates import required_facts
from logscope.parse import Level

Fault = tuple[str, Mapping[str, object]]  # a phrase in messages/rules.toml, and its values

_SHORTEST_TRIGGER = 3
_LISTS = ("triggers", "levels", "explained_by", "borrows", "key", "samples", "counter_samples")
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("id", "role", "category", "confidence", "derive", "also"), (str,)),
    **dict.fromkeys(_LISTS, (list,)),
    **dict.fromkeys(("en", "zh", "expect"), (dict,)),
    "match": (str, list),
    **dict.fromkeys(("teardown", "waits"), (bool,)),
}
_TEXT_TYPES = {name: (list,) if name == "fixes" else (str,) for name in Text._fields}
_TYPE_NAMES = {str: '"..."', list: '["...", "..."]', dict: "{ ... }", bool: "true | false"}


def faults_in(entry: dict[str, Any]) -> Iterator[Fault]:
    """Each step relies on those before it, so take only the first fault."""
    texts = {language: entry[language] for language in ("en", "zh") if language in entry}
    yield from _shape_faults(entry, _TYPES, ("id", "role", "triggers", "match"))
    for language, text in texts.items():
        yield from _shape_faults(text, _TEXT_TYPES, ("title",), f"{language}.")
    if entry["role"] == "cause":
        yield from _shape_faults(entry, _TYPES, ("category", *(() if texts else ("en",))))
    for name, allowed in (
        ("role", ROLES),
        ("category", categories()),
        ("confidence", get_args(Confidence)),
        ("derive", tuple(DERIVATIONS)),
        ("levels", get_args(Level)),
    ):
        for value in _listed(entry.get(name, [])):
            if value not in allowed:
                yield "choice", {"field": name, "value": value, "allowed": ", ".join(allowed)}
    if short := [
        trigger for trigger in entry["triggers"] if len(trigger.encode()) < _SHORTEST_TRIGGER
    ]:
        yield "short-trigger", {"value": short[0], "n": _SHORTEST_TRIGGER}
    facts = set(entry.get("borrows", []))
    for source in _listed(entry["match"]):
        try:
            facts |= set(regex.compile(source).groupindex)
        except regex.error as error:
            yield "pattern", {"reason": error}
    for text in () if "derive" in entry else texts.values():
        sentences = [sentence for value in text.values() for sentence in _listed(value)]
        for name in {name for sentence in sentences for name in required_facts(sentence)} - facts:
            yield "fact", {"name": name}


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
