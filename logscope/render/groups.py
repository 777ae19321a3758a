"""Lay out the problems that many runs come down to."""

from logscope.messages import Language, say
from logscope.render.layout import Row, paragraph, printable
from logscope.render.prose import place
from logscope.tables.triage import Group, Triage

_GROUPS_SHOWN = 20


def group_rows(triage: Triage, language: Language, width: int, verbose: bool) -> list[Row]:
    shown = triage.groups if verbose else triage.groups[:_GROUPS_SHOWN]
    rows = [row for group in shown for row in _group(group, language, width, verbose)]
    if hidden := len(triage.groups) - len(shown):
        rows += [[(say("more-findings", language, n=hidden), "")], []]
    failed = sum(len(group.runs) for group in triage.groups)
    problems = say("tables.problems", language, n=len(triage.groups))
    counts = [say("tables.failures", language, n=failed, problems=problems)] if failed else []
    counts += [say("tables.ok", language, n=len(triage.ok))] if triage.ok else []
    counts += [say("tables.unread", language, n=len(triage.unread))] if triage.unread else []
    return rows + paragraph([], say("comma", language).join(counts), "bold", width, 2)


def _group(group: Group, language: Language, width: int, verbose: bool) -> list[Row]:
    example, indent = group.example, " " * 7
    lead = [(f"{len(group.runs):>5}x ", "bold red")]
    first, last = (time.replace("T", " ") for time in (group.first_seen, group.last_seen))
    seen = say("tables.seen", language, first=first, last=last) if first != last else first
    where = place(example.location)
    about = [f"{example.id} | {example.category} | {say(example.confidence, language)}", seen]
    about += [say("tables.example", language, place=where), *(group.runs if verbose else ())]
    details: list[Row] = [[(indent + printable(text), "")] for text in about if text]
    return [*paragraph(lead, example.title, "bold", width, len(indent)), *details, []]
