"""A finding's title, cause and fixes: from its rule, else its code, else the line itself."""

import re
from typing import NamedTuple

from logscope.candidates import Candidate
from logscope.findings import Confidence
from logscope.judge import scoring
from logscope.knowledge import Match, Rule
from logscope.knowledge.catalogue import Code
from logscope.knowledge.tools import raised_inside
from logscope.messages import Language, say
from logscope.messages.templates import fill, shorten
from logscope.privacy.secrets import mask
from logscope.wording.advice import Advice

_LONGEST_TITLE = 130
_CAUSES_SHOWN = 2
# A tool raises these about what it was given, and the others through a fault of its own.
_REFUSALS = ("ValueError", "OSError", "FileNotFoundError", "PermissionError", "TimeoutError")
_FOLDERS = r"(?<![\w/:.])(?:/[\w.+@-]{1,64}){3,32}/"


class Words(NamedTuple):
    id: str
    confidence: Confidence
    title: str
    cause: str
    fixes: list[str]


def words_for(candidate: Candidate, facts: dict[str, str], language: Language) -> Words:
    if candidate.rule:
        return _from_rule(candidate, candidate.rule, facts, language)
    if candidate.coded and candidate.entry and _is_worded_by_code(candidate, candidate.entry):
        return _from_code(candidate, candidate.coded, candidate.entry, language)
    return _from_line(candidate, language)


def scope_names(candidate: Candidate) -> list[str]:
    """Where `gh` has put a step's name before each line, that name stands for the step."""
    framing = candidate.root.event.framing
    scopes = [scope for scope in candidate.scope.chain() if scope.name][::-1]
    if len(framing) > 1 and scopes and scopes[0].kind == "step":
        del scopes[0]
    names = (*framing, *(scope.name for scope in scopes))
    return [shorten(mask(name)) for name in dict.fromkeys(names)]


def _is_worded_by_code(candidate: Candidate, entry: Code) -> bool:
    """Whether to word the finding from its code.

    If the root line gives a reason, the code must name a cause, or be on that line and agree with
    its category.
    """
    agrees = candidate.coded is candidate.root and entry.category == candidate.category
    return candidate.code_names_cause or not candidate.root.gives_reason or agrees


def _message(candidate: Candidate) -> str:
    """Without a compiler's place, and with the rest of a message that its first line lacks."""
    event, details = candidate.root.event, candidate.root.details
    message = event.message or event.text
    if details and (event.kind == "heading" or message.endswith(":")):
        rest = " ".join(line.message for line in details)
        message = rest if event.kind == "heading" else f"{message} {rest}"
    elif event.kind == "diagnostic" and event.origin:
        message = message.partition("error:")[2].strip() or message
    return mask(message)


def _title(candidate: Candidate) -> str:
    """A long message gives its subject first and its reason last."""
    if len(message := _message(candidate)) > _LONGEST_TITLE:
        message = re.sub(_FOLDERS, ".../", message)
    if len(message) > 2 * _LONGEST_TITLE:  # this long, it no longer ends with the reason
        return shorten(message, _LONGEST_TITLE)
    if len(message) > _LONGEST_TITLE:
        half = _LONGEST_TITLE // 2
        return f"{shorten(message, half)} {message[-half:].split(' ', 1)[-1]}"
    return message


def _from_rule(
    candidate: Candidate, rule: Rule, facts: dict[str, str], language: Language
) -> Words:
    text, advice = rule.text[language], Advice(candidate, language)
    cause = fill(text.cause, facts)
    advised = [*text.fixes, text.rerun]
    if candidate.explains_symptom:
        # A wrapper's own cause is for when the log gives no reason.
        cause = say("likely-reason", language, message=shorten(_message(candidate)))
        advised = list(text.fixes) or advice.in_general()
    fixes = [fix for template in advised if (fix := fill(template, facts))]
    # With its usual cause nowhere in the log, an effect may not be the whole story.
    effect = rule.follows_anything and not rule.fatal
    doubted = effect or candidate.doubt or candidate.root.loose
    doubted = doubted or candidate.certainty < scoring.model().high_from
    confidence = "medium" if doubted and rule.confidence == "high" else rule.confidence
    fixes = fixes if rule.own else advice.fitted(fixes)
    return Words(rule.id, confidence, fill(text.title, facts), cause, fixes)


def _from_code(candidate: Candidate, coded: Match, entry: Code, language: Language) -> Words:
    """A code's usual causes are never given as this log's, nor put before the line's own reason."""
    text, advice, root = entry.text[language], Advice(candidate, language), candidate.root
    title, space = f"{text.meaning} ({coded.code})", " " * (language == "en")
    usual = space.join(text.causes[:_CAUSES_SHOWN])
    said = [say("usual-causes", language, causes=usual)] if usual else []
    fixes = advice.fitted(list(text.fixes))
    if not root.gives_reason:
        said = said or [text.look_for]
        if entry.role != "cause":
            fixes = advice.with_more(fixes)
    elif coded is root and candidate.code_names_cause and not coded.code.isdigit():
        if not entry.match(coded.event.message):  # its words may differ from our meaning
            said.insert(0, say("log-says", language, message=shorten(_message(candidate))))
    else:
        title = _title(candidate)
        said = [say("code-means", language, code=coded.code, meaning=text.meaning)]
        fixes = fixes if entry.category == candidate.category else []
    confidence: Confidence = "medium" if candidate.code_names_cause else "low"
    return Words(coded.code, confidence, title, space.join(said), fixes or advice.in_general())


def _from_line(candidate: Candidate, language: Language) -> Words:
    if "device-wide" in candidate.notes:
        return Words("device-log-errors", "low", say("device-log-errors", language), "", [])
    category, event, failed = (
        candidate.category,
        candidate.root.event,
        candidate.severity == "error",
    )
    sure = candidate.sure_category
    kind = "" if sure == "unknown" else say(f"categories.{sure}-kind", language)
    title = _title(candidate)
    if event.verdict == "bare":
        named = {"name": names[-1]} if (names := scope_names(candidate)) else {}
        title = say("scope-failed", language, message=title, **named)
        fixes = [say("scope-failed-fix", language)] if failed else []
        return Words("failed-without-reason", "low", title, say("no-reason", language), fixes)
    name, values = "unrecognised", {}
    inside = raised_inside(event, language) if event.kind == "exception" else None
    if category == "outside-ascend" and event.kind == "exception":
        name, lead, kind = "python-exception", "exception-inside" if inside else "exception", ""
        fix = "package-fix" if event.package else "categories.outside-ascend-fix"
        values = {"package": inside[0] if inside else mask(event.package)}
    elif event.kind == "diagnostic":
        name, lead, fix = "compiler-error", "compiler-error", "compile-fix"
    else:
        lead, fix = _lead(candidate), "program-fix" * (sure == "outside-ascend")
    ending = say("suggests" if kind else "full-stop", language, kind=kind)
    cause = say(lead, language, **values) + ending
    fixes = [say(fix, language, **values)] if fix and failed else []
    if failed and name != "compiler-error":
        advice = Advice(candidate, language)
        if inside and not event.message.startswith(_REFUSALS):
            fixes = [inside[1]]
        fixes = advice.in_the_message() or fixes or advice.in_general()
    return Words(name, _confidence(candidate), title, cause, fixes)


def _lead(candidate: Candidate) -> str:
    if candidate.severity == "warning" and not candidate.notes:
        return "unconfirmed"
    if candidate.root.gives_reason:
        return "unknown-cause"
    statement = candidate.root.statement
    return f"vendor-{statement.role}" if statement else "unknown-reason"


def _confidence(candidate: Candidate) -> Confidence:
    """With no rule, only a compiler's first error and a failed test's own check are sure."""
    event = candidate.root.event
    checked = (
        candidate.test and event.kind == "exception" and event.message.lower().startswith("assert")
    )
    if candidate.severity != "error" or not (checked or event.kind == "diagnostic"):
        return "low"
    sure = checked and candidate.certainty >= scoring.model().high_from and not candidate.entry
    return "high" if sure and candidate.category == "outside-ascend" else "medium"
