"""Drafts with their repeats merged, so that memory does not grow with the log."""

from collections.abc import Hashable, Iterable

from logscope.diagnose.drafts import Draft

MOST_DRAFTS = 500
_MOST_APART = 8192


class Tally:
    def __init__(self, by_writer: bool = False) -> None:
        """With `by_writer`, each process keeps its own, for as long as there is room."""
        self.overflow = 0
        self._by_writer = by_writer
        self._drafts: dict[Hashable, Draft] = {}
        self._firsts: dict[Hashable, Draft] = {}
        self._sizes: dict[Hashable, int] = {}

    @property
    def drafts(self) -> list[Draft]:
        return list(self._drafts.values())

    def add(self, drafts: Iterable[Draft]) -> None:
        for draft in drafts:
            signature, shelf = draft.signature, (draft.severity, draft.tier)
            key = (signature, draft.writer) if self._by_writer else signature
            first = self._firsts.get(signature)
            if known := self._drafts.get(key) or (len(self._drafts) >= _MOST_APART and first):
                known.merge(draft)
            elif first:
                self._drafts[key] = draft
            elif self._sizes.get(shelf, 0) < MOST_DRAFTS:
                self._sizes[shelf] = self._sizes.get(shelf, 0) + 1
                self._drafts[key] = self._firsts[signature] = draft
            else:
                self.overflow += 1
