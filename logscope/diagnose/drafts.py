"""A finding before it is put into words."""

from collections.abc import Hashable, Iterable
from enum import IntEnum
from functools import cached_property

from logscope.diagnose.episodes import likeness
from logscope.findings import Severity
from logscope.knowledge import Match, Rule
from logscope.knowledge.catalogue import Code
from logscope.knowledge.rules import ANYTHING
from logscope.knowledge.vocabulary import guess_category
from logscope.parse.records import is_device_wide

MOST_CONSEQUENCES = 50
_MOST_NAMES = 1000
_NOTICED_BY_COMPILERS = ("shape", "op-unsupported", "environment", "file-access", "host-resource")
_COLLECTIVE_MODULES = ("HCCL", "HCCP")


class Tier(IntEnum):
    """How much the root line says, best first."""

    RULE = 0  # a rule knows it as a cause
    REASON = 1  # it gives a reason, or has a code that does
    SYMPTOM = 2  # a rule knows what failed, but the line does not say why
    BARE = 3  # it only says that something failed
    ECHO = 4  # a known wrapper or after-effect, with nothing behind it


class Draft:
    def __init__(self, root: Match, tier: Tier) -> None:
        self.root = root
        self.tier = tier
        self.count = root.count
        self.severity: Severity = "error"
        self.symptom: Match | None = None  # names what failed, when no rule knows the root
        self.coded: Match | None = None  # holds the cascade's most telling code
        self.doubt: Match | None = None  # an earlier line that may be the deeper cause
        self.support: list[Match] = []  # lines that lent the root a fact
        self.consequences: list[Match] = []
        self.folded = 0
        self.writer = root.event.file, root.event.stream, root.event.pid
        self.last_time = root.event.time  # of its latest repeat
        self.cascade: list[Match] = []  # the lines around it, if it is in a collective's failure
        self.leads = False  # the job's other ranks point to it
        self.more_facts: dict[str, str] = {}  # from outside its cascade
        self.command = 0  # the line where its command started
        self.outlived = False  # the script went on to start another command
        self.notes: dict[str, dict[str, str]] = {}  # phrases, with their values
        also = root.rule and root.facts.get(root.rule.also)
        self.names: dict[str, None] = {also: None} if also else {}

    @property
    def speaker(self) -> Match | None:
        """The match whose rule supplies the words."""
        return self.root if self.root.has_text else self.symptom

    @property
    def rule(self) -> Rule | None:
        return self.speaker.rule if self.speaker else None

    @property
    def entry(self) -> Code | None:
        """The entry for the cascade's most telling code."""
        return self.coded.entry if self.coded else None

    @property
    def code_names_cause(self) -> bool:
        return bool(self.coded and self.coded.code_names_cause)

    @property
    def explains_symptom(self) -> bool:
        """Whether the root gives the reason that its symptom's rule does not know."""
        return self.symptom is not None and self.tier == Tier.REASON

    @cached_property
    def category(self) -> str:
        """Ranking asks for every pair of drafts, long after the root and its code are settled."""
        rule, entry, event = self.rule, self.entry, self.root.event
        if rule and rule.category:
            # Compilers and tiling functions are also where a bad input is first noticed.
            overruled = self.explains_symptom and rule.category == "op-compile"
            guess = guess_category(event.message) if overruled else ""
            return guess if guess in _NOTICED_BY_COMPILERS else rule.category
        if entry and self.code_names_cause:
            return entry.category
        by_words = guess_category(event.message) if self.tier != Tier.ECHO else ""
        if event.module in _COLLECTIVE_MODULES and by_words in ("", "timeout"):
            return "collective"
        if entry and entry.category and by_words == "op-argument":  # the vaguest of the guesses
            return entry.category
        plain_exception = event.kind == "exception" and not (entry or rule)
        return (
            by_words
            or (entry and entry.category)
            or guess_category(event.origin if event.from_cann else "")
            or guess_category(
                event.text if event.kind == "record" and self.tier != Tier.ECHO else ""
            )
            or ("outside-ascend" if plain_exception else "unknown")
        )

    @property
    def waits(self) -> bool:
        return bool(self.rule and self.rule.waits)

    @property
    def may_be_a_rank(self) -> bool:
        file, stream, _ = self.writer
        return bool(stream or self.cascade) or "rank" in file or "worker" in file

    @property
    def from_device(self) -> bool:
        """From a log that every job on the device shares."""
        event = self.root.event
        return is_device_wide(event) or (event.kind == "record" and not event.module)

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

    def fold(self, matches: Iterable[Match]) -> None:
        for match in matches:
            self.folded += match.count
            if len(self.consequences) < MOST_CONSEQUENCES:
                self.consequences.append(match)

    def absorb(self, effect: "Draft") -> None:
        """Take in a draft that only follows from this one."""
        total = self.folded + effect.count + effect.folded
        self.fold([effect.root, *effect.support, *effect.consequences])
        self.folded = total + sum(match.count for match in effect.support)

    def merge(self, repeat: "Draft") -> None:
        self.count += repeat.count
        self.folded += repeat.folded
        self.last_time = max(self.last_time, repeat.last_time)
        if self.writer == repeat.writer:
            self.cascade += repeat.cascade[: MOST_CONSEQUENCES - len(self.cascade)]
        if len(self.names) < _MOST_NAMES:
            self.names |= repeat.names
