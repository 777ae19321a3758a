"""Find rules by their literals, and parse each only when a log needs it.

Parsing all of patterns/ would take longer than diagnosing a small log. So the index is read
from four one-line fields of each rule, and tests check that it agrees with a full parse.
"""

import json
import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import tomli
from ahocorasick_rs import AhoCorasick, Implementation

from logscope.knowledge.rules import Rule
from logscope.places import PATTERNS
from logscope.structure import ScopeType, builtin_entries

_INDEXED = re.compile(r"\n(id|role|triggers|levels) = (.*)")


class Library:
    def __init__(
        self,
        files: list[Path],
        own: Iterable[Rule] = (),
        silenced: Collection[str] = (),
        own_scopes: Iterable[ScopeType] = (),
    ) -> None:
        scopes = (e for e in builtin_entries() if not any(n in silenced for n in _names_of(e)))
        self.scope_types = (*own_scopes, *map(ScopeType, scopes))
        self.scan_triggers: list[str] = []
        self.record_triggers: list[str] = []
        self._rules: dict[str, Rule | str] = {}  # by id: the rule, or its text until it is needed
        self._by_trigger: dict[str, list[str]] = {}
        for file in files:
            for source in file.read_text("utf-8").split("\n[[rule]]")[1:]:
                fields = dict(_INDEXED.findall(source))
                if (name := fields["id"].strip('"')) not in silenced:
                    self._rules[name] = source
                    triggers, role = json.loads(fields["triggers"]), fields["role"].strip('"')
                    self._index(name, triggers, role, fields.get("levels", ""), "\nen." in source)
        for rule in own:
            self._rules[rule.id] = rule
            self._index(rule.id, rule.triggers, rule.role, str(rule.levels), bool(rule.text))
        self._triggers = list(self._by_trigger)
        self._matcher = AhoCorasick(self._triggers, implementation=Implementation.NoncontiguousNFA)
        self.triggered_by = lru_cache(maxsize=1024)(self._triggered_by)

    def _index(self, name: str, triggers: list[str], role: str, levels: str, worded: bool) -> None:
        for trigger in triggers:
            self._by_trigger.setdefault(trigger, []).append(name)
        # A detail, or a rule that only silences a line, matters only beside another hit.
        if role != "detail" and (role != "harmless" or worded):
            self.scan_triggers += triggers
            if "warning" in levels or "info" in levels:
                self.record_triggers += triggers

    def _triggered_by(self, message: str) -> list[Rule]:
        found = self._matcher.find_matches_as_indexes(message, overlapping=True)
        names = {name for n, _, _ in found for name in self._by_trigger[self._triggers[n]]}
        return list(filter(None, map(self.by_id, sorted(names))))

    @property
    def ids(self) -> list[str]:
        return list(self._rules)

    @property
    def too_slow(self) -> list[str]:
        rules = (rule for rule in self._rules.values() if isinstance(rule, Rule))
        slow = [rule.id for rule in rules if rule.too_slow]
        return slow + [type.id for type in self.scope_types if type.too_slow]

    def by_id(self, name: str) -> Rule | None:
        rule = self._rules.get(name)
        if isinstance(rule, str):
            rule = self._rules[name] = Rule(tomli.loads(rule))
        return rule


def scope_names() -> list[str]:
    return [name for entry in builtin_entries() for name in _names_of(entry)]


def _names_of(scope: dict[str, Any]) -> list[str]:
    return [scope["id"], *scope.get("aliases", ())]


def rule_files() -> list[Path]:
    return sorted(PATTERNS.glob("*.toml"))


@cache
def builtin_library() -> Library:
    return Library(rule_files())
