"""A failure before it is ranked and put into words."""

import re
from collections.abc import Hashable, Iterable
from functools import cached_property

from logscope.findings import Severity
from logscope.knowledge import Match, Rule
from logscope.knowledge.catalogue import Code
from logscope.knowledge.chip_events import category_of
from logscope.knowledge.classifier import classify
from logscope.knowledge.tools import compiled_category, is_on_stack, raised_category
from logscope.parse.records import is_device_wide
from logscope.structure import Scope

MOST_CONSEQUENCES = 50
_MOST_NAMES = 1000
_NOTICED_BY_OPS = (
    "shape",
    "op-unsupported",
    "environment",
    "file-access",
    "host-resource",
    "collective",
)
_MISSING_PART = re.compile("undefined reference|file not found|No such file|cannot find")
_NUMBER = re.compile(r"\d(?:x[\da-f]+|[\da-f]*\d)?|\b[a-f][\da-f]{7,}\b")

Features = tuple[str, ...]


def likeness(match: Match) -> Hashable:
    """Equal for repeats: one rule with the same facts, or one message but for its numbers."""
    if match.rule and match.has_text:
        return match.rule.id, *match.facts.items()
    return match.code, _NUMBER.sub("", match.event.message)


class Candidate:
    def __init__(self, root: Match, scope: Scope) -> None:
        self.root = root
        self.scope = scope
        self.count = root.count
        self.severity: Severity = "error"
        self.features: Features = ()  # of its root line
        self.context: Features = ()  # of its cascade, and of that cascade's place in the run
        self.alternatives: list[tuple[Match, Features]] = []  # the lines that its root beat
        self.score = 0.0
        self.certainty = 1.0  # its softmax share, against rivals of other categories
        self.fatal = False  # its cascade ended the process
        self.success_follows = False  # something worked or passed after it
        self.symptom: Match | None = None  # names what failed, when no rule knows the root
        self.coded: Match | None = None  # holds the cascade's most telling code
        self.doubt: Match | None = None  # an earlier line that may be the deeper cause
        self.support: list[Match] = []  # lines that lent the root a fact
        self.consequences: list[Match] = []
        self.folded = 0
        self.writer = root.event.file, root.event.stream, root.event.pid
        self.latest = root  # the root line of its latest repeat
        self.last_time = root.event.time  # of its latest repeat
        self.first_line = self.last_line = root.event.line  # of its cascade
        self.cascade: list[Match] = []  # the lines around it, if it is in a collective's failure
        self.leads = False  # the job's other ranks point to it
        self.has_every_rank = False  # the logs of all of its job's ranks were read
        self._unclear_guess = ""
        self.more_facts: dict[str, str] = {}  # from outside its cascade
        self.notes: dict[str, dict[str, str]] = {}  # phrases, with their values
        self.other_tests: dict[Scope, None] = {}  # tests that failed of the same cause
        also = root.rule and root.facts.get(root.rule.also)
        self.names: dict[str, None] = {also: None} if also else {}

    @property
    def speaker(self) -> Match | None:
        """The line whose rule supplies the words."""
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
    def is_known_cause(self) -> bool:
        return self.root.role == "cause"

    @property
    def competes(self) -> bool:
        """Whether it could be the cause: an error, or a warning that nothing has excused."""
        return self.severity == "error" or bool(self.features and not self.notes)

    @property
    def is_echo(self) -> bool:
        """A wrapper, after-effect or verdict, with nothing behind it."""
        return self.root.passes_on and not self.entry

    @property
    def explains_symptom(self) -> bool:
        """Whether the root gives the reason that its symptom's rule does not know."""
        return self.symptom is not None and self.root.gives_reason

    @cached_property
    def category(self) -> str:
        rule, entry = self.rule, self.entry
        if self.root.chip_event:
            return category_of(self.root.chip_event)
        if rule and rule.category:
            # Building or calling an op is also where other faults are first noticed.
            overruled = self.explains_symptom and rule.category in ("op-compile", "op-argument")
            guess = classify(self.root).category if overruled else ""
            return guess if guess in _NOTICED_BY_OPS else rule.category
        if self.root.rule and self.root.rule.category:
            return self.root.rule.category
        # A bare return code is all that such a line says.
        is_all = self.coded is self.root and self.root.code.isdigit() and not self.root.gives_reason
        if entry and entry.category and (self.code_names_cause or is_all):
            return entry.category
        event, guess = self.root.event, "unknown"
        # A compiler's message and a check's name are in the user's own words.
        own_words = event.kind == "diagnostic" or (event.verdict and not self.root.gives_reason)
        around = [match for match, _ in self.alternatives]
        if event.kind == "diagnostic":
            guess = compiled_category(m.event.text for m in (self.root, *around)) or guess
            if _MISSING_PART.search(event.message) and is_on_stack(event):
                return "environment"
        elif not own_words and (not self.is_echo or is_on_stack(event)):
            guess, is_clear = classify(self.root, around, entry.category if entry else "")
            if guess == "outside-ascend":
                guess = raised_category(event) or guess
            elif not is_clear:
                guess = compiled_category(m.event.text for m in (self.root, *around)) or guess
            self._unclear_guess = "" if is_clear else guess
        built = (scope.type.category for scope in self.scope.chain() if scope.type)
        if guess in ("unknown", "outside-ascend") and (category := next(filter(None, built), "")):
            return category
        if guess != "unknown":
            return guess
        if entry:
            return entry.category or "unknown"
        # Nothing ties a program's own exception, crash, build or verdict to the Ascend stack.
        plain = (
            self.root.ends_process or event.kind == "exception" or self.root.role == "after-effect"
        )
        on_stack = (
            event.from_cann
            or self.root.role == "failure"
            or (self.root.role == "wrapper" and not event.verdict)
        )
        return "outside-ascend" if self.test or (plain and not on_stack) else "unknown"

    @property
    def sure_category(self) -> str:
        """The category if it is sure enough to base advice on, and otherwise "unknown"."""
        return "unknown" if self.category == self._unclear_guess else self.category

    @property
    def test(self) -> Scope | None:
        return self.scope.nearest("test")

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
        return bool(self.rule and self.rule.follows_anything)

    @property
    def signature(self) -> Hashable:
        """Equal for one failure seen again. Tests that fail their own checks share no cause."""
        rule, facts, event = self.root.rule, self.root.facts, self.root.event
        if rule and rule.text and not self.is_echo:
            return self.severity, rule.id, *(facts.get(name) for name in rule.key)
        test = self.test if self.severity == "error" else None
        checked = event.kind != "exception" or event.message.startswith(
            ("Assert", "assert", "Fail")
        )
        said = (rule.id, *map(facts.get, rule.key)) if rule and rule.text else likeness(self.root)
        return self.severity, said, test if checked else None

    def demote(self, note: str, **values: str) -> None:
        self.severity = "warning"
        self.notes[note] = values

    def fold(self, matches: Iterable[Match]) -> None:
        for match in matches:
            self.folded += match.count
            if len(self.consequences) < MOST_CONSEQUENCES:
                self.consequences.append(match)

    def absorb(self, effect: "Candidate") -> None:
        """Take in a candidate that only follows from this one."""
        total = self.folded + effect.count + effect.folded
        self.fold([effect.root, *effect.support, *effect.consequences])
        # A supporting line of the root's own rule is already counted as its repeat.
        self.folded = total + sum(m.count for m in effect.support if m.rule is not effect.root.rule)

    def merge(self, repeat: "Candidate") -> None:
        self.count += repeat.count
        self.latest = repeat.latest
        self.folded += repeat.folded
        self.last_time = max(self.last_time, repeat.last_time)
        if self.writer == repeat.writer:
            self.cascade += repeat.cascade[: MOST_CONSEQUENCES - len(self.cascade)]
            self.last_line = max(self.last_line, repeat.last_line)
            self.fatal |= repeat.fatal
        if len(self.names) < _MOST_NAMES:
            self.names |= repeat.names
        if (test := repeat.test) and test is not self.test and len(self.other_tests) < _MOST_NAMES:
            self.other_tests |= {test: None} | repeat.other_tests
