"""Put a candidate into words, from the rule, the code or the line itself."""

import re
from collections.abc import Collection
from typing import NamedTuple

from logscope.candidates import Candidate
from logscope.findings import Confidence, Evidence, Finding, Location, Place
from logscope.judge import scoring
from logscope.knowledge import Match, Rule
from logscope.knowledge.catalogue import Code
from logscope.knowledge.chip_events import meaning_of
from logscope.messages import Language, say
from logscope.messages.templates import facts_in, fill, shorten
from logscope.parse.filenames import is_cann_log
from logscope.parse.times import iso
from logscope.privacy.secrets import mask, mask_part

_LONGEST_TITLE = 130
_NAMES_SHOWN = 4
_CAUSES_SHOWN = 2
_READ_THE_PLOG = "logscope explain --latest"


class _Words(NamedTuple):
    id: str
    confidence: Confidence
    title: str
    cause: str
    fixes: list[str]


def to_finding(candidate: Candidate, language: Language) -> Finding:
    root, speaker = candidate.root, candidate.speaker
    printed = not root.has_text and root.entry and root.entry.match(root.event.message)
    facts = (printed.arguments if printed else {}) | (speaker.facts if speaker else {}) | root.facts
    facts = candidate.more_facts | facts
    if len(candidate.names) > 1 and root.rule:
        facts[f"all_{root.rule.also}"] = ", ".join(candidate.names)
    facts = {name: mask_part(value, root.event.text) for name, value in facts.items()}
    if event := root.chip_event:
        facts["meaning"] = meaning_of(event, language)
        facts["advice"] = say(f"host.action-{facts['action']}", language)
    if candidate.rule:
        words = _from_rule(candidate, candidate.rule, facts, language)
    elif candidate.coded and candidate.entry and _code_has_a_say(candidate, candidate.entry):
        words = _from_code(candidate, candidate.coded, candidate.entry, language)
    else:
        words = _from_line(candidate, language)
    if is_cann_log(root.event.file) and words.fixes:  # no use sending them to where they are
        fixes = [fix for fix in words.fixes if _READ_THE_PLOG not in fix]
        words = words._replace(fixes=fixes or [_advice("unknown", language)])
    shown = [root, *candidate.support, *([candidate.doubt] if candidate.doubt else [])]
    marked = _worth_marking(candidate)
    codes = (match.code or match.event.code for match in (*shown, *candidate.consequences))
    return Finding(
        **words._asdict(),
        severity=candidate.severity,
        category=candidate.category,
        notes=_notes(candidate, language),
        codes=[code for code in dict.fromkeys(codes) if code and code not in ("-1", "4294967295")],
        facts=facts,
        location=Location(root.event.file, root.event.line),
        count=candidate.count,
        evidence=[quote(match, marked) for match in shown]
        + [quote(Match(line)) for line in root.details],
        consequences=[quote(match) for match in candidate.consequences],
        folded=candidate.folded,
        time=iso(root.event.time),
        scope=_scope_names(candidate),
        source=_source(candidate),
    )


def _code_has_a_say(candidate: Candidate, entry: Code) -> bool:
    """Beside a line that gives a reason, a wrapper's code speaks if it is its own and agrees."""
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


def _advice(category: str, language: Language) -> str:
    return say(f"categories.{category}-fix", language)


def _scope_names(candidate: Candidate) -> list[str]:
    """Where `gh` has put a step's name before each line, that name stands for the step."""
    framing = candidate.root.event.framing
    scopes = [scope for scope in candidate.scope.chain() if scope.name][::-1]
    if len(framing) > 1 and scopes and scopes[0].kind == "step":
        del scopes[0]
    names = (*framing, *(scope.name for scope in scopes))
    return [shorten(mask(name)) for name in dict.fromkeys(names)]


def _source(candidate: Candidate) -> Place | None:
    event, test = candidate.root.event, candidate.test
    place = event.origin if event.kind in ("diagnostic", "heading") else ""
    if test and not place:
        place = test.place or (event.origin if event.kind == "exception" else "")
        file, marked, _ = test.name.partition("::")
        place = file if marked and not place.startswith(file) else place
    found = re.fullmatch(r"(.+?)(?::(\d{1,9}))?(?::(\d{1,9}))?", mask(place))
    return Place(found[1], *(int(n) for n in found.groups()[1:] if n)) if found else None


def _from_rule(
    candidate: Candidate, rule: Rule, facts: dict[str, str], language: Language
) -> _Words:
    text = rule.text[language]
    cause = fill(text.cause, facts)
    advised = [*text.fixes, text.rerun]
    if candidate.explains_symptom:
        # A wrapper's own cause is for when the log gives no reason.
        cause = say("likely-reason", language, message=shorten(_message(candidate)))
        advised = list(text.fixes) or [_advice(candidate.category, language)]
    fixes = [fix for template in advised if (fix := fill(template, facts))]
    # With its usual cause nowhere in the log, an effect may not be the whole story.
    effect = rule.follows_anything and not rule.fatal
    doubted = effect or candidate.doubt or candidate.certainty < scoring.model().high_from
    confidence = "medium" if doubted and rule.confidence == "high" else rule.confidence
    return _Words(rule.id, confidence, fill(text.title, facts), cause, fixes)


def _from_code(candidate: Candidate, coded: Match, entry: Code, language: Language) -> _Words:
    text = entry.text[language]
    title, said = f"{text.meaning} ({coded.code})", list(text.causes[:_CAUSES_SHOWN])
    if not candidate.root.gives_reason:
        said = said or [text.look_for]
    elif coded is candidate.root and candidate.code_names_cause:
        if not entry.match(coded.event.message):  # its words may differ from our meaning
            said.insert(0, say("log-says", language, message=shorten(_message(candidate))))
    else:
        title = shorten(_message(candidate), _LONGEST_TITLE)
        said.insert(0, say("code-means", language, code=coded.code, meaning=text.meaning))
    fixes = list(text.fixes) or [_advice(candidate.category, language)]
    confidence: Confidence = "medium" if candidate.code_names_cause else "low"
    return _Words(
        coded.code, confidence, title, (" " if language == "en" else "").join(said), fixes
    )


def _from_line(candidate: Candidate, language: Language) -> _Words:
    if "device-wide" in candidate.notes:
        return _Words("device-log-errors", "low", say("device-log-errors", language), "", [])
    category, event = candidate.category, candidate.root.event
    kind = "" if category == "unknown" else say(f"categories.{category}-kind", language)
    title, fix = shorten(_message(candidate), _LONGEST_TITLE), _advice(category, language)
    if event.verdict == "bare":
        named = {"name": names[-1]} if (names := _scope_names(candidate)) else {}
        title = say("scope-failed", language, message=title, **named)
        fixes = [say("scope-failed-fix", language)] if candidate.severity == "error" else []
        return _Words("failed-without-reason", "low", title, say("no-reason", language), fixes)
    if category == "outside-ascend" and event.kind != "exception":
        fix = say("compile-fix" if event.kind == "diagnostic" else "program-fix", language)
    if candidate.category == "outside-ascend" and candidate.root.event.kind == "exception":
        name, lead, kind = "python-exception", "exception", ""
    elif event.kind == "diagnostic":
        name, lead = "compiler-error", "compiler-error"
    elif candidate.severity == "warning" and not candidate.notes:
        name, lead = "unrecognised", "unconfirmed"
    else:
        name = "unrecognised"
        lead = "unknown-cause" if candidate.root.gives_reason else "unknown-reason"
    cause = say(lead, language) + say("suggests" if kind else "full-stop", language, kind=kind)
    fixes = [fix] if candidate.severity == "error" else []
    return _Words(name, _confidence(candidate), title, cause, fixes)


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


def _notes(candidate: Candidate, language: Language) -> list[str]:
    event = candidate.root.event
    notes = [mask(say(phrase, language, **values)) for phrase, values in candidate.notes.items()]
    if candidate.doubt:
        notes.append(say("earlier-unknown", language, line=candidate.doubt.event.line))
    raised_at = event.origin if event.kind == "exception" else ""
    if raised_at:
        notes.append(say("raised-at", language, place=raised_at))
    if (place := _source(candidate)) and place.line and str(place) != raised_at:
        notes.append(say("source-place", language, place=place))
    tests = [test.name for test in candidate.other_tests if test.name]
    for phrase, others in (("also", list(candidate.names)[1:]), ("also-in", tests)):
        names = ", ".join(f"`{name}`" for name in others[:_NAMES_SHOWN])
        if len(others) > _NAMES_SHOWN:
            names += say("and-more", language, n=len(others) - _NAMES_SHOWN)
        notes += [say(phrase, language, names=mask(names))] if others else []
    return notes


def _worth_marking(candidate: Candidate) -> set[str]:
    """The facts that the title names or is worked out from."""
    rule = candidate.rule
    return {*facts_in(rule.text["en"].title), *rule.borrows} - {"device"} if rule else set()


def quote(match: Match, marked: Collection[str] = ()) -> Evidence:
    event = match.event
    if not event.message:
        return Evidence(event.file, event.line, mask(event.text), (0, len(event.text)))
    at = event.text.rfind(event.message)
    spans = sorted(span for name, span in match.spans.items() if name in marked)
    marks = tuple((at + start, at + end) for start, end in spans)
    return Evidence(event.file, event.line, mask(event.text), (at, at + len(event.message)), marks)
