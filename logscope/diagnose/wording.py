"""Put a draft into words, from the best of the three tiers that knows it."""

from collections.abc import Collection
from typing import NamedTuple

from logscope.diagnose.drafts import Draft, Tier
from logscope.findings import Confidence, Evidence, Finding, Location
from logscope.knowledge import Match, Rule
from logscope.knowledge.catalogue import Code
from logscope.knowledge.vocabulary import advice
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


def to_finding(draft: Draft, language: Language) -> Finding:
    root, speaker = draft.root, draft.speaker
    printed = not root.has_text and root.entry and root.entry.match(root.event.message)
    facts = (printed.arguments if printed else {}) | (speaker.facts if speaker else {}) | root.facts
    facts = draft.more_facts | facts
    if len(draft.names) > 1 and root.rule:
        facts[f"all_{root.rule.also}"] = ", ".join(draft.names)
    facts = {name: mask_part(value, root.event.text) for name, value in facts.items()}
    if draft.rule:
        words = _from_rule(draft, draft.rule, facts, language)
    elif draft.coded and draft.entry and _code_has_a_say(draft, draft.entry):
        words = _from_code(draft, draft.coded, draft.entry, language)
    else:
        words = _from_vocabulary(draft, language)
    if is_cann_log(root.event.file) and words.fixes:  # no use sending them to where they are
        fixes = [fix for fix in words.fixes if _READ_THE_PLOG not in fix]
        words = words._replace(fixes=fixes or [advice("unknown", language).fix])
    shown = [root, *draft.support, *([draft.doubt] if draft.doubt else [])]
    marked = _worth_marking(draft)
    codes = (match.code or match.event.code for match in (*shown, *draft.consequences))
    return Finding(
        **words._asdict(),
        severity=draft.severity,
        category=draft.category,
        notes=_notes(draft, language),
        codes=[code for code in dict.fromkeys(codes) if code and code not in ("-1", "4294967295")],
        facts=facts,
        location=Location(root.event.file, root.event.line),
        count=draft.count,
        evidence=[_quote(match, marked) for match in shown],
        consequences=[_quote(match) for match in draft.consequences],
        folded=draft.folded,
        time=iso(root.event.time),
    )


def _code_has_a_say(draft: Draft, entry: Code) -> bool:
    """Beside a line that gives a reason, a wrapper's code speaks if it is its own and agrees."""
    agrees = draft.coded is draft.root and entry.category == draft.category
    return draft.code_names_cause or draft.tier != Tier.REASON or agrees


def _message(draft: Draft) -> str:
    return mask(draft.root.event.message or draft.root.event.text)


def _from_rule(draft: Draft, rule: Rule, facts: dict[str, str], language: Language) -> _Words:
    text = rule.text[language]
    cause = fill(text.cause, facts)
    advised = [*text.fixes, text.rerun]
    if draft.explains_symptom:
        # A wrapper's own cause is for when the log gives no reason.
        cause = say("likely-reason", language, message=shorten(_message(draft)))
        advised = list(text.fixes) or [advice(draft.category, language).fix]
    fixes = [fix for template in advised if (fix := fill(template, facts))]
    confidence = "medium" if draft.doubt and rule.confidence == "high" else rule.confidence
    return _Words(rule.id, confidence, fill(text.title, facts), cause, fixes)


def _from_code(draft: Draft, coded: Match, entry: Code, language: Language) -> _Words:
    text = entry.text[language]
    title, said = f"{text.meaning} ({coded.code})", list(text.causes[:_CAUSES_SHOWN])
    if draft.tier != Tier.REASON:
        said = said or [text.look_for]
    elif coded is draft.root and draft.code_names_cause:
        if not entry.match(coded.event.message):  # its words may differ from our meaning
            said.insert(0, say("log-says", language, message=shorten(_message(draft))))
    else:
        title = shorten(_message(draft), _LONGEST_TITLE)
        said.insert(0, say("code-means", language, code=coded.code, meaning=text.meaning))
    fixes = list(text.fixes) or [advice(draft.category, language).fix]
    confidence: Confidence = "medium" if draft.code_names_cause else "low"
    return _Words(
        coded.code, confidence, title, (" " if language == "en" else "").join(said), fixes
    )


def _from_vocabulary(draft: Draft, language: Language) -> _Words:
    if "device-wide" in draft.notes:
        return _Words("device-log-errors", "low", say("device-log-errors", language), "", [])
    kind, fix = advice(draft.category, language)
    if draft.category == "outside-ascend" and draft.root.event.kind == "exception":
        name, lead, kind = "python-exception", "exception", ""
    elif draft.severity == "warning":
        name, lead = "unrecognised", "unconfirmed"
    else:
        name = "unrecognised"
        lead = "unknown-cause" if draft.tier == Tier.REASON else "unknown-reason"
    cause = say(lead, language) + say("suggests" if kind else "full-stop", language, kind=kind)
    fixes = [fix] if draft.severity == "error" else []
    return _Words(name, "low", shorten(_message(draft), _LONGEST_TITLE), cause, fixes)


def _notes(draft: Draft, language: Language) -> list[str]:
    event = draft.root.event
    notes = [say(phrase, language, **values) for phrase, values in draft.notes.items()]
    if draft.doubt:
        notes.append(say("earlier-unknown", language, line=draft.doubt.event.line))
    if event.kind == "exception" and event.origin:
        notes.append(say("raised-at", language, place=event.origin))
    if others := list(draft.names)[1:]:
        names = ", ".join(f"`{name}`" for name in others[:_NAMES_SHOWN])
        if len(others) > _NAMES_SHOWN:
            names += say("and-more", language, n=len(others) - _NAMES_SHOWN)
        notes.append(say("also", language, names=mask(names)))
    return notes


def _worth_marking(draft: Draft) -> set[str]:
    """The facts that the title names or is worked out from."""
    rule = draft.rule
    return {*facts_in(rule.text["en"].title), *rule.borrows} - {"device"} if rule else set()


def _quote(match: Match, marked: Collection[str] = ()) -> Evidence:
    event = match.event
    if not event.message:
        return Evidence(event.file, event.line, mask(event.text), (0, len(event.text)))
    at = event.text.rfind(event.message)
    spans = sorted(span for name, span in match.spans.items() if name in marked)
    marks = tuple((at + start, at + end) for start, end in spans)
    return Evidence(event.file, event.line, mask(event.text), (at, at + len(event.message)), marks)
