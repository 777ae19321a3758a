"""A followed log is numbered on through its rotations. This gives each line its own file again."""

from dataclasses import replace

from logscope.findings import Evidence, Finding, Location, Report
from logscope.following.growing import Growing, GrowingFile, Part
from logscope.messages import Language, say

Parts = dict[str, list[tuple[Part, str]]]  # by name: each part, and its path


def rotated_parts(streams: list[Growing], language: Language) -> Parts:
    return {
        one.name: [
            (part, one.path_of(part) or say("follow.earlier", language, file=one.name))
            for part in one.parts
        ]
        for one in streams
        if isinstance(one, GrowingFile) and len(one.parts) > 1
    }


def locate(parts: Parts, file: str, line: int | None) -> Location:
    if file not in parts or not line:
        return Location(file, line)
    part, path = next(pair for pair in reversed(parts[file]) if pair[0].lines_before < line)
    return Location(path, line - part.lines_before)


def relocated(report: Report, parts: Parts) -> Report:
    def moved(lines: list[Evidence]) -> list[Evidence]:
        return [line._replace(**locate(parts, *line[:2])._asdict()) for line in lines]

    def finding(one: Finding) -> Finding:
        return replace(
            one,
            location=locate(parts, *one.location),
            evidence=moved(one.evidence),
            consequences=moved(one.consequences),
        )

    why = report.why
    if why:
        scored = (why.winner, *why.runners_up)
        winner, *others = (one._replace(line=moved([one.line])[0]) for one in scored)
        why = why._replace(winner=winner, runners_up=others)
    return replace(report, findings=list(map(finding, report.findings)), why=why)
