"""Candidates with their repeats merged, so that memory does not grow with the log."""

from collections import Counter
from collections.abc import Hashable, Iterable

from logscope.candidates import Candidate

MOST_CANDIDATES = 500  # of each strength, so that no flood of weak ones crowds out a cause
_MOST_APART = 8192


class Repeats:
    def __init__(self, by_writer: bool = False) -> None:
        """With `by_writer`, each process and scope keeps its own, for as long as there is room."""
        self.overflow = 0
        self._by_writer = by_writer
        self._candidates: dict[Hashable, Candidate] = {}
        self._firsts: dict[Hashable, Candidate] = {}
        self._sizes: Counter[Hashable] = Counter()

    @property
    def candidates(self) -> list[Candidate]:
        return list(self._candidates.values())

    def add(self, candidates: Iterable[Candidate]) -> None:
        for one in candidates:
            # A scope's verdict may be yet to come, so repeats merge across scopes only once those
            # scopes are cleared.
            excused = self._by_writer and one.scope.cleared_by(one.fatal)
            signature = one.signature, excused and (excused.outcome == "quoted", True)
            apart = (one.writer, not excused and one.scope) if self._by_writer else None
            first = self._firsts.get(signature)
            full = len(self._candidates) >= _MOST_APART
            strength = one.severity, bool(excused), one.is_known_cause, one.fatal, one.is_echo
            if known := self._candidates.get((signature, apart)) or (full and first):
                known.merge(one)
            elif first or self._sizes[strength] < MOST_CANDIDATES:
                self._sizes[strength] += not first
                self._candidates[signature, apart] = one
                self._firsts.setdefault(signature, one)
            else:
                self.overflow += 1
