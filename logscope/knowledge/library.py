"""Find rules by their literals, and unpack each only when a log needs it."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import Any

from logscope.knowledge.loose import LooseTriggers
from logscope.knowledge.rules import Rule
from logscope.literals import Literals
from logscope.places import PATTERNS
from logscope.structure import ScopeType, builtin_entries
from logscope.toml_cache import entries_in, unpack


class Library:
    def __init__(
        self,
        own: Iterable[Rule] = (),
        silenced: Collection[str] = (),
        own_scopes: Iterable[ScopeType] = (),
    ) -> None:
        scopes = (e for e in builtin_entries() if not any(n in silenced for n in _names_of(e)))
        self.scope_types = (*own_scopes, *map(ScopeType, scopes))
        self.notices: list[str] = []  # about a user's rules
        self.scan_triggers: list[str] = []
        self.record_triggers: list[str] = []
        self._rules: dict[str, Rule | bytes] = {}  # by id; packed until it is needed
        self._by_trigger: dict[str, list[str]] = {}
        for head, worded, packed in entries_in(PATTERNS):
            if (name := head["id"]) not in silenced:
                self._rules[name] = packed
                levels = head.get("levels", ())
                self._index(name, head["triggers"], head["role"], levels, worded, "node" in head)
        for rule in own:
            self._rules[rule.id] = rule
            self._index(rule.id, rule.triggers, rule.role, rule.levels, bool(rule.text), rule.node)
        self._triggers = Literals(self._by_trigger)
        self._loose_triggers = LooseTriggers(self._by_trigger.items())
        self.triggered_by = lru_cache(maxsize=1024)(self._triggered_by)

    def _index(
        self,
        name: str,
        triggers: list[str],
        role: str,
        levels: Collection[str],
        worded: bool,
        node: bool,
    ) -> None:
        for trigger in triggers:
            self._by_trigger.setdefault(trigger, []).append(name)
        # A detail, or a rule that only silences a line, matters only beside another hit. A node's
        # detail stands above its lines.
        if (role != "detail" or node) and (role != "harmless" or worded):
            self.scan_triggers += triggers
            if "warning" in levels or "info" in levels:
                self.record_triggers += triggers

    def _triggered_by(self, message: str) -> list[Rule]:
        names = {name for one in self._triggers.found_in(message) for name in self._by_trigger[one]}
        return list(filter(None, map(self.by_id, sorted(names))))

    def loosely_triggered_by(self, message: str) -> list[Rule]:
        """Only our own causes: a user's rule means just what it says."""
        rules = map(self.by_id, sorted(self._loose_triggers.rules_in(message)))
        return [rule for rule in rules if rule and rule.role == "cause" and not rule.own]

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
        if isinstance(rule, bytes):
            rule = self._rules[name] = Rule(unpack(rule))
        return rule


def scope_names() -> list[str]:
    return [name for entry in builtin_entries() for name in _names_of(entry)]


def _names_of(scope: dict[str, Any]) -> list[str]:
    return [scope["id"], *scope.get("aliases", ())]


@cache
def builtin_library() -> Library:
    return Library()
