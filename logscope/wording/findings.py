"""Put a candidate into words, from the rule, the code or the line itself."""

import re
from collections.abc import Collection

from logscope.candidates import Candidate
from logscope.findings import Evidence, Finding, Location, Place, PrintedBy
from logscope.knowledge import Match
from logscope.knowledge.chip_events import meaning_of
from logscope.knowledge.enums import enum_values
from logscope.knowledge.statements import ENOUGH_WORDS
from logscope.messages import Language, say
from logscope.messages.templates import facts_in
from logscope.parse.times import iso
from logscope.privacy.secrets import mask, mask_part
from logscope.wording.words import Words, scope_names, words_for

_NAMES_SHOWN = 4
_SOURCE_FILE = r"\w\.(?:cc?|cpp|h|py)[:\]]"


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
    words = words_for(candidate, facts, language)
    printed_by = _printed_by(root) if candidate.severity == "error" else None
    shown = [root, *candidate.support, *([candidate.doubt] if candidate.doubt else [])]
    if candidate.coded and candidate.coded not in shown and words.id == candidate.coded.code:
        shown.append(candidate.coded)
    marked = _worth_marking(candidate)
    codes = (match.code or match.event.code for match in (*shown, *candidate.consequences))
    return Finding(
        **words._asdict(),
        severity=candidate.severity,
        category=candidate.category,
        notes=_notes(candidate, language) + _decoded(candidate, words, printed_by, language),
        codes=[code for code in dict.fromkeys(codes) if code and code not in ("-1", "4294967295")],
        facts=facts,
        location=Location(root.event.file, root.event.line),
        count=candidate.count,
        evidence=[quote(match, marked) for match in shown]
        + [quote(Match(line)) for line in root.details],
        consequences=[quote(match) for match in candidate.consequences],
        folded=candidate.folded,
        time=iso(root.event.time),
        scope=scope_names(candidate),
        source=_source(candidate),
        printed_by=printed_by,
    )


def _source(candidate: Candidate) -> Place | None:
    event, test = candidate.root.event, candidate.test
    place = event.origin if event.kind in ("diagnostic", "heading") else ""
    if test and not place:
        place = test.place or (event.origin if event.kind == "exception" else "")
        file, marked, _ = test.name.partition("::")
        place = file if marked and not place.startswith(file) else place
    found = re.fullmatch(r"(.+?)(?::(\d{1,9}))?(?::(\d{1,9}))?", mask(place))
    return Place(found[1], *(int(n) for n in found.groups()[1:] if n)) if found else None


def _printed_by(root: Match) -> PrintedBy | None:
    """The vendor's statement that printed the line, if the match is sure enough to show.

    The line must also name the statement's file or function if few words match, or if it names some
    file and several statements have its words.
    """
    if not (statement := root.statement):
        return None
    component, repository, file, function = statement.where()
    names = file.rpartition("/")[2], function.rpartition("::")[2]
    named = any(name and name in root.event.text for name in names)
    elsewhere = statement.places > 1 and re.search(_SOURCE_FILE, root.event.text)
    if not (named or (statement.words >= ENOUGH_WORDS and not elsewhere)):
        return None
    return PrintedBy(component, repository, file, function, statement.role, statement.places)


def _decoded(
    candidate: Candidate, words: Words, printed_by: PrintedBy | None, language: Language
) -> list[str]:
    """Notes on what the line's numbers stand for, and, if no rule knows it, where it is from."""
    root, notes = candidate.root, []
    if root.entry and root.code.isdigit() and not root.has_text and words.id != root.code:
        meaning = root.entry.text[language].meaning
        notes.append(say("code-means", language, code=root.code, meaning=meaning))
    values = dict(enum_values(root.event.text)) if root.event.from_cann else {}
    if names := [say("enum", language, value=v, name=name) for v, name in values.items()]:
        notes.append(say("comma", language).join(names))
    if printed_by and not root.has_text:
        others = {"n": printed_by.places - 1} if printed_by.places > 1 else {}
        known = {name: value for name, value in printed_by._asdict().items() if value}
        notes.append(say("printed-by", language, **known, **others))
    return notes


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
