"""Check a description's file, and word its faults as findings."""

import re
from bisect import bisect_right
from dataclasses import replace

from logscope.findings import Evidence, FileReport, Finding, Input, Location, Report, Span
from logscope.knowledge.checks import check_finding, checks
from logscope.knowledge.rules import Rule
from logscope.knowledge.signatures import release
from logscope.messages import Language, say
from logscope.singleop.codes import atc_codes
from logscope.singleop.faults import Fault, Phrase
from logscope.singleop.review import Review, review
from logscope.singleop.source import Source, UnreadableError, read_source
from logscope.singleop.syntax import DEEPEST, TooDeepError

MOST_FINDINGS = 1000
_CONTEXT = 60  # characters on each side of a fault, since a whole file may be one line


def check_description(path: str, language: Language, encoding: str = "utf-8") -> Report:
    try:
        return check_source(read_source(path, language, encoding), language)
    except UnreadableError as error:
        return FileReport([], [Input(path, skipped=error.reason, unread=True)])


def check_source(source: Source, language: Language, reviewed: Review | None = None) -> Report:
    faults = in_order(source.faults + (reviewed or review_source(source, language)).faults)
    wording = Wording(source, language)
    notices = []
    if (left_out := len(faults) - MOST_FINDINGS) > 0:
        notices.append(say("singleop.too-many", language, n=left_out))
    if mendable := sum(bool(found.edits) for found in faults):
        notices.append(say("singleop.can-fix", language, n=mendable))
    findings = [wording.finding(found) for found in faults[:MOST_FINDINGS]]
    return FileReport(findings, [Input(source.path, source.size)], notices)


def review_source(source: Source, language: Language) -> Review:
    try:
        return review(source.text)
    except TooDeepError as error:
        raise UnreadableError(source.path, say("singleop.too-deep", language, n=DEEPEST)) from error


def rule_of(found: Fault) -> Rule:
    return checks("singleop")[f"singleop-{found.id}"]


def is_error(found: Fault) -> bool:
    return rule_of(found).role == "cause"


def in_order(faults: list[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda found: (not is_error(found), found.span))


class Wording:
    def __init__(self, source: Source, language: Language) -> None:
        self._source = source
        self._language: Language = language
        self._starts = [0, *(match.end() for match in re.finditer("\n", source.text))]

    def finding(self, found: Fault) -> Finding:
        rule, evidence = rule_of(found), self.evidence(found.span)
        facts = {
            name: say(f"singleop.{value.name}", self._language)
            if isinstance(value, Phrase)
            else value
            for name, value in found.facts.items()
        }
        if "op_type" in facts:
            facts["release"] = release()
        location = Location(evidence.file, evidence.line)
        finding = check_finding(rule, facts, location, self._language, [evidence], found.confidence)
        return replace(finding, codes=atc_codes(found.id))

    def evidence(self, span: Span) -> Evidence:
        text = self._source.text
        line = bisect_right(self._starts, span[0])
        line_end = self._starts[line] if line < len(self._starts) else len(text)
        start = max(self._starts[line - 1], span[0] - _CONTEXT)
        end = min(line_end, min(span[1], span[0] + _CONTEXT) + _CONTEXT)
        quoted = text[start:end].rstrip()
        mark = (span[0] - start, min(span[1] - start, len(quoted)))
        indent = len(quoted) - len(quoted.lstrip())
        return Evidence(self._source.path, line, quoted, (indent, len(quoted)), (mark,))
