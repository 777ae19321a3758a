"""Join a log's diagnosis with the description that atc was given."""

from dataclasses import replace

from logscope.findings import Finding, Input, Report
from logscope.messages import Language, say
from logscope.singleop.checking import (
    MOST_FINDINGS,
    Wording,
    in_order,
    is_error,
    review_source,
    rule_of,
)
from logscope.singleop.codes import atc_codes
from logscope.singleop.drawing import draw
from logscope.singleop.entries import Entry
from logscope.singleop.faults import Fault
from logscope.singleop.source import UnreadableError, read_source

# The failures that a fault in the named entry can bring about.
_CAN_FOLLOW = ("op-description", "shape", "op-compile", "op-argument", "unknown")


def attach(report: Report, path: str, language: Language) -> Report:
    try:
        source = read_source(path, language)
        checked = review_source(source, language)
    except UnreadableError as error:  # the log's own diagnosis still stands
        unread = Input(path, skipped=error.reason, unread=True)
        return replace(report, inputs=[*report.inputs, unread])
    wording = Wording(source, language)
    faults = in_order(source.faults + checked.faults)[:MOST_FINDINGS]
    unplaced = dict(enumerate(faults))
    findings: list[Finding] = []
    for logged in report.findings:
        if logged.severity != "error":
            findings.append(logged)
            continue
        named = _entries_named(logged, checked.entries)
        behind = [at for at, found in unplaced.items() if _explains(found, logged, named)]
        behind.sort(key=lambda at: _unlikeness(faults[at], logged))
        causes = [wording.finding(unplaced.pop(at)) for at in behind]
        guilty = [entry for entry in named if any(_is_in(faults[at], entry) for at in behind)]
        same_fault = bool(behind) and _shares_code(faults[behind[0]], logged)
        group = _joined(causes, logged, same_fault, language)
        if len(shown := guilty or named) == 1:
            place = f"{path}:{wording.evidence(shown[0].node.at('op')).line}"
            notes = [*group[0].notes, say("singleop.entry-at", language, place=place)]
            group[0] = replace(group[0], notes=notes, figure=group[0].figure or draw(shown[0]))
        findings += group
    others = [wording.finding(found) for found in unplaced.values()]
    if not report.errors:  # the log shows no failure, and a file cannot overrule it
        others = [replace(finding, severity="warning") for finding in others]
    ordered = sorted(findings + others, key=lambda finding: finding.severity != "error")
    return replace(report, findings=ordered, inputs=[*report.inputs, Input(path, source.size)])


def _joined(
    causes: list[Finding], logged: Finding, same_fault: bool, language: Language
) -> list[Finding]:
    """The log's finding follows its causes, or folds under the one that it only repeats."""
    if not causes:
        return [logged]
    first, *rest = causes
    place = "{}:{}".format(*logged.location)
    phrase = "singleop.logged-as" if same_fault else "singleop.may-explain"
    first = replace(first, notes=[say(phrase, language, place=place, title=logged.title)])
    if not same_fault:
        return [first, *rest, logged]
    lines, folded = logged.evidence + logged.consequences, len(logged.evidence) + logged.folded
    return [replace(first, consequences=lines, folded=folded), *rest]


def _entries_named(logged: Finding, entries: list[Entry]) -> list[Entry]:
    """atc calls a node by its entry's name, or else by its op type."""
    node, op = logged.facts.get("node"), logged.facts.get("op_type")
    if not node and not op:
        return entries if len(entries) == 1 and logged.category in _CAN_FOLLOW else []
    of_type = [entry for entry in entries if not op or entry.op == op]
    return [entry for entry in of_type if not node or (entry.name or entry.op) == node]


def _is_in(found: Fault, entry: Entry) -> bool:
    return entry.node.span[0] <= found.span[0] < entry.node.span[1]


def _shares_code(found: Fault, logged: Finding) -> bool:
    return not set(atc_codes(found.id)).isdisjoint(logged.codes)


def _unlikeness(found: Fault, logged: Finding) -> tuple[bool, bool]:
    return not _shares_code(found, logged), rule_of(found).category != logged.category


def _explains(found: Fault, logged: Finding, named: list[Entry]) -> bool:
    in_named = any(_is_in(found, entry) for entry in named)
    if _shares_code(found, logged):
        return in_named or not named
    # A fault with a code of its own would have stopped atc with that code.
    silent = is_error(found) and not atc_codes(found.id)
    return in_named and silent and logged.category in _CAN_FOLLOW
