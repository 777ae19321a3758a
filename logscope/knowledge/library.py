"""Find rules by their literals, and parse each only when a log needs it.

Parsing all of patterns/ would take longer than diagnosing a small log. So the index is read
from four one-line fields of each rule, and tests check that it agrees with a full parse.
"""

import json
import re
from functools import cache, lru_cache
from pathlib import Path

import tomli
from ahocorasick_rs import AhoCorasick, Implementation

from logscope.knowledge.rules import Rule

_PACKAGE = Path(__file__).parent.parent
# Inside the package when installed from a wheel, beside it in a checkout.
PATTERNS = next(p for p in (_PACKAGE / "patterns", _PACKAGE.parent / "patterns") if p.is_dir())
VOCABULARY = PATTERNS / "vocabulary.toml"

_INDEXED = re.compile(rb"\n(role|triggers|codes|levels) = (.*)")


class Library:
    def __init__(self, files: list[Path]) -> None:
        self.scan_triggers: list[str] = []
        self.record_triggers: list[str] = []
        self._sources: list[bytes] = []
        self._parsed: dict[int, Rule] = {}
        self._by_trigger: dict[str, list[int]] = {}
        self._by_code: dict[str, int] = {}
        for file in files:
            for source in file.read_bytes().split(b"\n[[rule]]")[1:]:
                self._add(source)
        self._triggers = list(self._by_trigger)
        self._matcher = AhoCorasick(self._triggers, implementation=Implementation.NoncontiguousNFA)
        self.triggered_by = lru_cache(maxsize=1024)(self._triggered_by)

    def _add(self, source: bytes) -> None:
        number = len(self._sources)
        self._sources.append(source)
        fields = dict(_INDEXED.findall(source))
        if b"codes" in fields:
            self._by_code |= dict.fromkeys(json.loads(fields[b"codes"].decode()), number)
        triggers = json.loads(fields.get(b"triggers", b"[]").decode())
        for trigger in triggers:
            self._by_trigger.setdefault(trigger, []).append(number)
        # A detail, or a rule that only silences a line, matters only beside another hit.
        role = fields[b"role"]
        if b"detail" not in role and (b"harmless" not in role or b"\nen." in source):
            self.scan_triggers += triggers
            if any(level in fields.get(b"levels", b"") for level in (b"warning", b"info")):
                self.record_triggers += triggers

    def _triggered_by(self, message: str) -> list[Rule]:
        found = self._matcher.find_matches_as_indexes(message, overlapping=True)
        numbers = {n for index, _, _ in found for n in self._by_trigger[self._triggers[index]]}
        return [self._rule(number) for number in sorted(numbers)]

    def for_code(self, code: str) -> Rule | None:
        """The code's own entry, or else its family's, such as `E10*`."""
        for name in (code, f"{code[:3]}*", f"{code[:2]}*"):
            if name in self._by_code:
                return self._rule(self._by_code[name])
        return None

    def _rule(self, number: int) -> Rule:
        if number not in self._parsed:
            self._parsed[number] = Rule(tomli.loads(self._sources[number].decode()))
        return self._parsed[number]


def rule_files() -> list[Path]:
    files = (*PATTERNS.glob("*.toml"), *PATTERNS.glob("codes/*.toml"))
    return sorted(file for file in files if file != VOCABULARY)


@cache
def builtin_library() -> Library:
    return Library(rule_files())
