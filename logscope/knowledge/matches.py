"""An event, with what the rules and codes make of it."""

import re

from logscope.findings import Span
from logscope.knowledge.catalogue import Code, catalogue
from logscope.knowledge.derive import DERIVATIONS, Facts
from logscope.knowledge.library import Library
from logscope.knowledge.reasons import is_statement, states_reason
from logscope.knowledge.rules import ROLES, Rule
from logscope.knowledge.statements import ENOUGH_WORDS, Statement, find_statement
from logscope.knowledge.tools import is_on_stack
from logscope.parse import Event

# A bare number is a return code only beside a word that says so.
_RETURN_CODE = (
    r"(?i)(?:ret(?:urn(?:s|ed)?|_?(?:int|val))?|result|code|errno|status|err(?:or)?|\brc"
    r"|fail(?:ed|ure)?|(?:错误|返回)[码值]?为?|出错|失败)(?: (?:is|with|value|val|num|no))*"
    r"[\W_]{0,4}(?<![=:] -)(?<![=:]-)(\d{10}|[1-5]\d{5})\b(?! ?(?:bytes|[KMG]i?B|[mu]s)\b)"
)
_LONG_NUMBER = re.compile(r"[0-9]{6}")
_SHORTEST_ALONE = 36  # any tool can say that `--a and --b are mutually exclusive`
_TBE_CODE = r"'errCode': '(E\w{5})'"
_MINDIE_CODE = r"MIE\d\dE[\dA-F]{6}"
_EXCUSING = ("start", "success", "recovery", "harmless")
_GENERIC_CODES = ("9999", "8888", "4294967295", "-1")
# The first of these that two lines share tells whether they are about the same failure.
IDENTITY = ("op_type", "op", "node")


class Match:
    __slots__ = (
        "_reason",
        "code",
        "count",
        "details",
        "entry",
        "event",
        "facts",
        "loose",
        "rule",
        "spans",
        "sure",
    )

    def __init__(self, event: Event) -> None:
        self.event = event
        self.count = event.repeats
        self.rule: Rule | None = None
        self.facts: Facts = {}
        self.spans: dict[str, Span] = {}  # each captured fact's place in the message
        self.code = ""  # the most telling code on the line
        self.entry: Code | None = None  # that code's entry
        self.sure = True  # False if `entry` is a guess, as when codes share a format
        self.loose = False  # the rule matched only with case and punctuation ignored
        self.details: list[Event] = []  # the lines that go on with its message
        self._reason: bool | None = None

    @property
    def role(self) -> str:
        if not self.rule:
            return ""
        ignored = self.rule.node and self.facts.get("action") == "ignore"
        return "harmless" if ignored and self.rule.role == "cause" else self.rule.role

    @property
    def chip_event(self) -> str:
        """The code of the chip event that the line reports; empty if there is none."""
        derived = self.rule and self.rule.derive == "chip_event" and "action" in self.facts
        return self.facts["event"][2:] if derived else ""

    @property
    def has_text(self) -> bool:
        """Whether its rule has words of its own for a finding."""
        return bool(self.rule and self.rule.text)

    @property
    def statement(self) -> Statement | None:
        """The statement in the vendor's source that printed this line."""
        event = self.event
        if event.kind in ("diagnostic", "heading") or event.verdict == "bare":
            return None
        if event.kind == "report" and self.entry and "[FUNC:" not in event.text:
            return None  # its words are its code's template
        found = find_statement(event.message, event.origin if event.kind == "record" else "")
        if not found or event.from_cann or found.words >= ENOUGH_WORDS or is_on_stack(event):
            return found
        # Any program might say so little, so the line must name the file too.
        return found if found.where()[2].rpartition("/")[2] in event.text else None

    @property
    def code_names_cause(self) -> bool:
        return bool(self.entry and self.entry.role == "cause" and self.sure)

    @property
    def proves_failure(self) -> bool:
        level = self.event.level
        if self.role in ("detail", "harmless") or level in ("warning", "info"):
            return self.role == "failure" or bool(self.rule and self.rule.fatal)
        return level == "error" or bool(
            self.rule
            or (self.entry and self.entry.role != "harmless")
            or (level == "doubtful" and self.statement)
        )

    @property
    def passes_on(self) -> bool:
        """Whether it only says that something else failed."""
        if self.role == "wrapper":
            return not (
                self.has_text or "reason" in self.facts or (self.entry and self.entry.category)
            )
        bare = self.event.verdict == "bare" and self.role != "cause"
        return bare or self.role in ("after-effect", "failure")

    @property
    def ends_process(self) -> bool:
        event = self.event
        ending = event.uncaught or event.verdict or event.kind in ("diagnostic", "heading")
        return bool(ending or self.role == "failure" or (self.rule and self.rule.fatal))

    @property
    def is_hint(self) -> bool:
        """A warning with a return code, which matters only if the run failed."""
        return self.event.level == "warning" and not self.rule and self.code.isdigit()

    @property
    def gives_reason(self) -> bool:
        """Whether a line that no rule knows says why, and not merely that, something failed."""
        if self._reason is None:
            self._reason = not (self.rule or self.event.verdict == "bare") and self._has_reason()
        return self._reason

    def _has_reason(self) -> bool:
        kind, message = self.event.kind, self.event.message
        if kind in ("diagnostic", "heading") or (self.code_names_cause and self.code[:1] == "E"):
            return True
        if kind == "exception" and not message.startswith(("RuntimeError", "Exception")):
            bare = re.fullmatch(r"[\w.]+\.\w+:?|TimeoutError", message)
            return bool(message.partition(":")[2].strip()) or not bare
        return states_reason(message) or (
            kind in ("report", "exception")
            and is_statement(message.partition(": ")[2] if kind == "exception" else message)
        )

    def derive(self) -> None:
        if self.rule and self.rule.derive:
            self.facts |= DERIVATIONS[self.rule.derive](self.facts)


def agree(facts: Facts, others: Facts) -> bool:
    shared = (name for name in IDENTITY if name in facts and name in others)
    return next((facts[name] == others[name] for name in shared), True)


def recognise(event: Event, library: Library) -> Match | None:
    """None for a line that says nothing about any failure."""
    if event.kind == "frame":
        return None
    if event.message.removeprefix("AssertionError: ").startswith(("assert '", 'assert "')):
        return Match(event) if event.level == "error" else None  # it only quotes what was expected
    hits = [
        (rule, hit)
        for rule in library.triggered_by(event.message)
        if event.level in rule.levels
        and not (event.verdict and rule.role in _EXCUSING)
        and (hit := rule.search(event.message))
    ]
    loud = event.level in ("error", "doubtful")
    match = Match(event)
    if event.level == "error" and not (hits or event.opens):
        hits = [
            (rule, hit)
            for rule in library.loosely_triggered_by(event.message)
            if event.level in rule.levels and (hit := rule.search(event.message, loosely=True))
        ]
        match.loose = bool(hits)
    if not hits and not loud and event.code[:1] != "W":
        if event.level == "warning" and event.kind == "console":
            return _from_return_code(event)
        return _from_format(event) if event.level == "none" else None
    # Weakest first, so that the winner's facts overwrite the others'.
    for rule, hit in sorted(
        hits,
        key=lambda found: (
            found[0].own,
            -ROLES.index(found[0].role),
            not any(found[0].yields_to(other) for other, _ in hits),
            bool(found[0].text),
            len(found[1][0]),
        ),
    ):
        captured = {name: value for name, value in hit.groupdict().items() if value}
        match.rule = rule
        match.facts |= {name: value.strip() for name, value in captured.items()}
        match.spans |= {name: hit.span(name) for name in captured}
    match.derive()
    if match.role == "detail" and loud:
        match.rule = None  # it gave its facts, but the error is still one that no rule knows
    _find_code(match)
    return match


def _from_return_code(event: Event) -> Match | None:
    if not _LONG_NUMBER.search(event.message):
        return None
    _find_code(match := Match(event))
    return match if match.is_hint else None


def _from_format(event: Event) -> Match | None:
    """Match a line with no level only if it starts with the format of a code that names a cause."""
    found = catalogue().for_message(event.message)
    if not found or found[0].role != "cause" or found[1].start or found[1].fixed < _SHORTEST_ALONE:
        return None
    match = Match(event)
    match.code, match.entry, match.sure = found[0].code, found[0], found[2]
    return match


def _find_code(match: Match) -> None:
    """The line's own code, else one that its words mention, else the one whose format it has."""
    code, message = match.event.code, match.event.message
    if code and not code.endswith(_GENERIC_CODES):
        match.code, match.entry = code, catalogue().for_code(code, message)
        return
    embedded = re.findall(_TBE_CODE, message) if "'errCode'" in message else []
    returned = re.findall(_RETURN_CODE, message) if _LONG_NUMBER.search(message) else []
    for code in (*embedded, *returned):
        if not code.endswith(_GENERIC_CODES) and (entry := catalogue().for_code(code, message)):
            match.code, match.entry = code, entry
            return
    if "MIE" in (text := match.event.text) and (found_code := re.search(_MINDIE_CODE, text)):
        # MindIE reuses a code for other faults, so the line's own words come first.
        match.code, match.entry, match.sure = (
            found_code[0],
            catalogue().for_code(found_code[0]),
            False,
        )
    elif not match.rule and (found := catalogue().for_message(message)):
        match.code, match.entry, match.sure = found[0].code, found[0], found[2]
