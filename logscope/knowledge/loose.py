"""Fit a rule to a message whose case or punctuation a release has changed."""

import re
from collections.abc import Iterable
from functools import cached_property

from logscope.literals import Literals

_MARKS = " ,:;.!"
_NO_MARKS = str.maketrans("", "", _MARKS)
_SHORTEST_TRIGGER = 6
# A pattern's class, group opening, count or escape; or else a run of literal marks.
_PART = (
    r"((?:(?:[ ,:;!]|\\\.)(?![*+?{]))+)"
    r"|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?(?:P<\w+>|<?[=!]|[a-z-]*:)|\{\d*,?\d*\}|\\."
)


def loosened(pattern: str) -> str:
    """The pattern with case ignored, and any 1-4 marks for each run of marks (0-4 at its end)."""

    def part(found: re.Match[str]) -> str:
        at_end = found.end() == len(pattern) or pattern[found.end()] == "$"
        return f"[{_MARKS}]{{{int(not at_end)},4}}+" if found[1] else found[0]

    return "(?i)" + re.sub(_PART, part, pattern)


class LooseTriggers:
    def __init__(self, by_trigger: Iterable[tuple[str, list[str]]]) -> None:
        self._by_trigger = by_trigger

    def rules_in(self, message: str) -> set[str]:
        names, literals = self._index
        return {name for one in literals.found_in(_bare(message)) for name in names[one]}

    @cached_property
    def _index(self) -> tuple[dict[str, list[str]], Literals]:
        names: dict[str, list[str]] = {}
        for trigger, rules in self._by_trigger:
            if len(bare := _bare(trigger)) >= _SHORTEST_TRIGGER:
                names.setdefault(bare, []).extend(rules)
        return names, Literals(names)


def _bare(text: str) -> str:
    return text.lower().translate(_NO_MARKS)
