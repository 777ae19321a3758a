"""Which of many fixed strings a message holds."""

from collections.abc import Iterable
from functools import cached_property

from ahocorasick_rs import AhoCorasick, Implementation

_FEW_CHARACTERS = 4096  # trying each string on so much takes as long as building the automaton


class Literals:
    def __init__(self, strings: Iterable[str]) -> None:
        self._strings = list(strings)
        self._searched = 0

    def found_in(self, text: str) -> set[str]:
        self._searched += len(text)
        if self._searched < _FEW_CHARACTERS:
            return {string for string in self._strings if string in text}
        return set(self._automaton.find_matches_as_strings(text, overlapping=True))

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(self._strings, implementation=Implementation.ContiguousNFA)
