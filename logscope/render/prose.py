"""What every format says of a report, before any layout."""

import re

from logscope.findings import Finding, Location, Report
from logscope.messages import Language, say

_CODES_SHOWN = 4


def place(location: Location) -> str:
    return f"{location.file}:{location.line}" if location.line else location.file


def scoped_title(finding: Finding) -> str:
    """For a place that shows a title alone."""
    named = finding.scope and finding.scope[-1] not in finding.title
    return f"{finding.scope[-1]}: {finding.title}" if named else finding.title


def remarks(finding: Finding, language: Language, folded_listed: bool) -> list[tuple[str, str]]:
    """The scope, the cause, the fixes, the notes and the confidence, each after its label."""
    counts = [say("repeats", language, n=finding.count)] if finding.count > 1 else []
    if finding.folded and not folded_listed:
        counts.append(say("folded", language, n=finding.folded))
    codes = finding.codes[:_CODES_SHOWN]
    codes_note = say("codes", language, n=len(codes), codes=", ".join(codes)) if codes else ""
    said = {
        "in-scope": [" > ".join(finding.scope)],
        "cause": [finding.cause],
        "fix": finding.fixes,
        "note": [*finding.notes, say("comma", language).join(counts)],
        "confidence": [say(finding.confidence, language) + codes_note],
    }
    return [(say(label, language), text) for label in said for text in said[label] if text]


def verdict(report: Report, language: Language) -> str:
    errors, comma = report.errors, say("comma", language)
    warnings = len(report.findings) - len(errors)
    counts = [say("n-errors", language, n=len(errors))] if errors else []
    counts += [say("n-warnings", language, n=warnings)] if warnings else []
    read = sum(bool(entry.bytes) for entry in report.inputs)
    phrase: str = report.status
    if report.subject:
        phrase = f"{report.subject}-{phrase}"
    elif errors and errors[0].confidence == "low":
        phrase = "failed-unknown"
    elif not read and phrase == "unread":
        phrase = "unread-all"
    inputs = say("n-inputs", language, n=read)
    text = say(phrase, language, counts=comma.join(counts), inputs=inputs)
    return text + comma + counts[0] if report.status == "ok" and counts else text


def code_spans(text: str) -> list[tuple[str, bool]]:
    """Pieces of prose, and whether each was quoted as code. No quoted piece holds a backtick."""
    pieces = re.split(r"`([^`]+)`", text)
    return [(piece, index % 2 == 1) for index, piece in enumerate(pieces) if piece]
