"""Find rules by their literals, and unpack each only when a log needs it."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import Any

from logscope.knowledge.loose import LooseTriggers
from logscope.knowledge.rules import Rule
from logscope.literals import Literals
from logscope.places import PATTERNS
from logscope.structure import ScopeType, builtin_entries
from logscope.toml_cache import index_rules, rules_in, unpack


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
        packed, (self._by_trigger, self.scan_triggers, self.record_triggers) = rules_in(PATTERNS)
        self._rules: dict[str, Rule | bytes] = dict(packed)  # by id; packed until it is needed
        for name in self._rules.keys() & silenced:
            del self._rules[name]
        if own := list(own):
            self._add(own)
        self.triggers = self._by_trigger.keys()
        self._triggers = Literals(self.triggers)
        self._loose_triggers = LooseTriggers(self._by_trigger.items())
        self.triggered_by = lru_cache(maxsize=1024)(self._triggered_by)

    def _add(self, rules: list[Rule]) -> None:
        by_trigger, in_consoles, in_records = index_rules([one.entry for one in rules], own=True)
        self._rules |= {rule.id: rule for rule in rules}
        self.scan_triggers += in_consoles
        self.record_triggers += in_records
        for trigger, names in by_trigger.items():
            self._by_trigger.setdefault(trigger, []).extend(names)

    def _triggered_by(self, message: str) -> list[Rule]:
        names = {name for one in self._triggers.found_in(message) for name in self._by_trigger[one]}
        return list(filter(None, map(self.by_id, sorted(names))))

    def loosely_triggered_by(self, message: str) -> list[Rule]:
        """Only built-in cause rules match loosely. A user's rule must match as written."""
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
