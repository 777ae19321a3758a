"""A finding before it is put into words."""

from collections.abc import Hashable, Iterable
from enum import IntEnum

from logscope.diagnose.episodes import likeness
from logscope.findings import Severity
from logscope.knowledge import Clue, Rule
from logscope.knowledge.rules import ANYTHING

MOST_CONSEQUENCES = 50
MOST_DRAFTS = 500
_MOST_NAMES = 1000


class Tier(IntEnum):
    """How much the root line says, best first."""

    RULE = 0  # a rule knows it as a cause
    REASON = 1  # it gives a reason, or has a code that does
    SYMPTOM = 2  # a rule knows what failed, but the line does not say why
    BARE = 3  # it only says that something failed
    ECHO = 4  # a known wrapper or after-effect, with nothing behind it


class Draft:
    def __init__(self, root: Clue, tier: Tier) -> None:
        self.root = root
        self.tier = tier
        self.count = root.count
        self.severity: Severity = "error"
        self.symptom: Clue | None = None  # names what failed, when no rule knows the root
        self.coded: Clue | None = None  # holds the cascade's most telling code
        self.doubt: Clue | None = None  # an earlier line that may be the deeper cause
        self.support: list[Clue] = []  # lines that lent the root a fact
        self.consequences: list[Clue] = []
        self.folded = 0
        self.command = 0  # the line where its command started
        self.outlived = False  # the script went on to start another command
        self.notes: dict[str, dict[str, str]] = {}  # phrases, with their values
        also = root.rule and root.facts.get(root.rule.also)
        self.names: dict[str, None] = {also: None} if also else {}

    @property
    def speaker(self) -> Clue | None:
        """The clue whose rule supplies the words."""
        return self.root if self.root.rule and self.root.rule.text else self.symptom

    @property
    def rule(self) -> Rule | None:
        return self.speaker.rule if self.speaker else None

    @property
    def follows_anything(self) -> bool:
        return bool(self.rule and ANYTHING in self.rule.explained_by)

    @property
    def signature(self) -> Hashable:
        rule, facts = self.root.rule, self.root.facts
        if rule and rule.text:
            return self.severity, rule.id, *(facts.get(name) for name in rule.key)
        return self.severity, likeness(self.root)

    def demote(self, note: str) -> None:
        self.severity = "warning"
        self.notes[note] = {}

    def fold(self, clues: Iterable[Clue]) -> None:
        for clue in clues:
            self.folded += clue.count
            if len(self.consequences) < MOST_CONSEQUENCES:
                self.consequences.append(clue)

    def absorb(self, effect: "Draft") -> None:
        """Take in a draft that only follows from this one."""
        total = self.folded + effect.count + effect.folded
        self.fold([effect.root, *effect.support, *effect.consequences])
        self.folded = total + sum(clue.count for clue in effect.support)

    def merge(self, repeat: "Draft") -> None:
        self.count += repeat.count
        self.folded += repeat.folded
        if len(self.names) < _MOST_NAMES:
            self.names |= repeat.names


class Tally:
    """Drafts with their repeats merged, so that memory does not grow with the log."""

    def __init__(self) -> None:
        self.overflow = 0
        self._drafts: dict[Hashable, Draft] = {}
        self._sizes: dict[Hashable, int] = {}

    @property
    def drafts(self) -> list[Draft]:
        return list(self._drafts.values())

    def add(self, drafts: Iterable[Draft]) -> None:
        for draft in drafts:
            signature, shelf = draft.signature, (draft.severity, draft.tier)
            if known := self._drafts.get(signature):
                known.merge(draft)
            elif self._sizes.get(shelf, 0) < MOST_DRAFTS:
                self._sizes[shelf] = self._sizes.get(shelf, 0) + 1
                self._drafts[signature] = draft
            else:
                self.overflow += 1
