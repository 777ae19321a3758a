"""Load a team's own rule files, and say exactly what is wrong with a broken one."""

import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import tomli
import webencodings

from logscope.errors import UsageError
from logscope.knowledge.categories import CATEGORIES
from logscope.knowledge.library import Library, builtin_library, scope_names
from logscope.knowledge.matches import recognise
from logscope.knowledge.rules import Rule, rule_files
from logscope.knowledge.validation import Fault, faults_in, scope_faults
from logscope.messages import Language, say
from logscope.parse import parse_alone
from logscope.structure import ScopeType

SCHEMA = 1
MOST_FILE_BYTES = 1 << 24


def library_with(places: Sequence[str | os.PathLike[str]], language: Language) -> Library:
    loader = _Loader(language)
    for place in places:
        if not (files := rule_files(place)):
            raise UsageError(say("rules.no-files", language, place=place))
        for file in files:
            loader.read(file)
    return loader.library()


class _Loader:
    def __init__(self, language: Language) -> None:
        self._language: Language = language
        self._entries: dict[str, tuple[Path, dict[str, Any]]] = {}
        self._scopes: dict[str, tuple[Path, dict[str, Any]]] = {}
        self._silenced: set[str] = set()

    def _error(self, file: Path, rule: object, fault: Fault) -> UsageError:
        reason = say(f"rules.{fault[0]}", self._language, **fault[1])
        phrase = "rules.in-rule" if rule else "rules.in-file"
        return UsageError(say(phrase, self._language, file=file, rule=rule, reason=reason))

    def read(self, file: Path) -> None:
        table = self._parse(file)
        for fault in _file_faults(table):
            raise self._error(file, None, fault)
        for name in table.get("silence", []):
            known = (*builtin_library().ids, *scope_names())
            if not (ids := [one for one in known if fnmatchcase(one, name)]):
                raise self._error(file, None, ("silence", {"name": name}))
            self._silenced.update(ids)
        for name, entries, check in (
            ("rule", self._entries, faults_in),
            ("scope", self._scopes, scope_faults),
        ):
            for number, entry in enumerate(table.get(name, []), 1):
                for fault in check(entry):
                    raise self._error(file, entry.get("id") or f"#{number}", fault)
                if earlier := entries.get(entry["id"]):
                    raise self._error(file, entry["id"], ("duplicate", {"other": earlier[0]}))
                entries[entry["id"]] = file, entry

    def _parse(self, file: Path) -> dict[str, Any]:
        try:
            with file.open("rb") as stream:
                data = stream.read(MOST_FILE_BYTES + 1)
            if len(data) > MOST_FILE_BYTES:
                raise self._error(file, None, ("too-large", {"n": MOST_FILE_BYTES >> 20}))
            return tomli.loads(webencodings.decode(data, "utf-8", "strict")[0])
        except OSError as error:
            raise self._error(file, None, ("unreadable", {"reason": error.strerror})) from error
        except UnicodeError as error:
            raise self._error(file, None, ("encoding", {})) from error
        except (tomli.TOMLDecodeError, RecursionError) as error:
            raise self._error(file, None, ("toml", {"reason": error})) from error

    def library(self) -> Library:
        rules = [Rule(_as_replacement(entry), own=True) for _, entry in self._entries.values()]
        scopes = [ScopeType(entry) for _, entry in self._scopes.values()]
        library = Library(rules, {*self._silenced, *self._entries, *self._scopes}, scopes)
        known = [*self._scopes, *scope_names()]
        for file, entry in self._scopes.values():
            for field in ("inside", "beside", "passes_inside"):
                if entry.get(field, known[0]) not in known:
                    raise self._error(
                        file, entry["id"], ("no-scope", {"field": field, "name": entry[field]})
                    )
        for file, entry in self._entries.values():
            for fault in sample_faults(entry, library):
                raise self._error(file, entry["id"], fault)
            # Only a notice: such a file has always loaded, and the rest of its rule works.
            faults = _minor_faults(entry, [*library.ids, *builtin_library().ids])
            library.notices += (str(self._error(file, entry["id"], fault)) for fault in faults)
        return library


def _as_replacement(entry: dict[str, Any]) -> dict[str, Any]:
    """A rule that rewords one of ours keeps its part in the rank logic and the op replay."""
    if not (ours := builtin_library().by_id(entry["id"])):
        return entry
    waits = {"waits": ours.waits} if entry.get("waits") is True and ours.waits else {}
    return {"refusal": ours.refusal, "fatal": ours.fatal} | entry | waits


def _minor_faults(entry: dict[str, Any], ids: list[str]) -> Iterator[Fault]:
    for field in ("explained_by", "clears"):
        for name in entry.get(field, ()):
            if name not in CATEGORIES and not any(fnmatchcase(one, name) for one in ids):
                nearest = get_close_matches(name, [*ids, *CATEGORIES], 1, 0)[0]
                yield "no-rule", {"field": field, "name": name, "nearest": nearest}
    facts = {*entry.get("borrows", ()), *(n for p in Rule(entry).patterns for n in p.groupindex)}
    for field in () if "derive" in entry else ("key", "pairs", "also"):
        names = [entry[field]] if field == "also" and field in entry else entry.get(field, ())
        yield from (("no-fact", {"field": field, "name": n}) for n in names if n and n not in facts)
    for language in ("en", "zh"):
        if (text := str(entry.get(language, ""))).count("<<") > text.count(">>"):
            yield "unclosed", {"field": language}


def _file_faults(table: dict[str, Any]) -> Iterator[Fault]:
    if isinstance(table.get("schema"), str):
        yield "type", {"field": "schema", "form": f"`schema = {SCHEMA}`"}
    if table.get("schema", SCHEMA) != SCHEMA:
        yield "schema", {"value": table["schema"], "n": SCHEMA}
    for name in table.keys() - {"schema", "silence", "rule", "scope"}:
        yield "field", {"field": name, "allowed": "[[rule]], [[scope]], schema, silence"}
    for name, kind, form in (
        ("silence", str, '["...", "..."]'),
        ("rule", dict, "[[rule]]"),
        ("scope", dict, "[[scope]]"),
    ):
        value = table.get(name, [])
        if not isinstance(value, list) or not all(isinstance(item, kind) for item in value):
            yield "type", {"field": name, "form": form}


def sample_faults(entry: dict[str, Any], library: Library) -> Iterator[Fault]:
    def facts_won(sample: str) -> dict[str, str] | None:
        matches = (recognise(event, library) for event in parse_alone("-", 1, sample))
        won = (c.facts for c in matches if c and c.rule and c.rule.id == entry["id"])
        return next(won, None)

    for number, sample in enumerate(entry.get("samples", [])):
        if (facts := facts_won(sample)) is None:
            triggered = any(trigger in sample for trigger in entry["triggers"])
            yield "sample" if triggered else "sample-trigger", {"sample": sample}
        elif number == 0 and not entry.get("expect", {}).items() <= facts.items():
            yield "expect", {"facts": facts}
    for sample in entry.get("counter_samples", []):
        if facts_won(sample) is not None:
            yield "counter-sample", {"sample": sample}
