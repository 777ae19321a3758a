"""Set a finding's lines among their neighbours."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from logscope.findings import Evidence, Finding
from logscope.render.layout import printable

_LONGEST_NEIGHBOUR = 400
_CUT = " …"


class Listed(NamedTuple):
    kind: Literal["quoted", "context", "gap"]
    number: int | None
    pieces: list[tuple[str, bool]]  # text, and whether it is marked


def listings(lines: list[Evidence], context: list[Evidence]) -> dict[str, list[Listed]]:
    """The rows to show of each file."""
    files = dict.fromkeys(line.file for line in lines)
    return {
        file: list(_rows(file, [line for line in lines if line.file == file], context))
        for file in files
    }


def unlisted(finding: Finding) -> list[Evidence]:
    """The related lines that are not among its evidence and their neighbours."""
    listed = {line[:2] for line in (*finding.evidence, *finding.context) if line.line}
    return [line for line in finding.consequences if line[:2] not in listed]


def _rows(file: str, quoted: list[Evidence], context: list[Evidence]) -> Iterator[Listed]:
    once: dict[tuple[int | None, str], Evidence] = {}
    for line in quoted:
        once.setdefault((line.line, line.text), line)
    rows = [Listed("quoted", line.line, _marked(line)) for line in once.values()]
    rows += (_neighbour(line.line, line.text) for line in context if line.file == file)
    previous = None
    for row in sorted(rows, key=lambda row: row.number or 0):
        if previous and row.number and row.number > previous + 1:
            yield Listed("gap", None, [])
        previous = row.number
        yield row


def _neighbour(number: int | None, text: str) -> Listed:
    if len(text) > _LONGEST_NEIGHBOUR:
        text = text[:_LONGEST_NEIGHBOUR] + _CUT
    return Listed("context", number, [(text, False)])


def _marked(line: Evidence) -> list[tuple[str, bool]]:
    text, at = printable(line.text), 0
    pieces: list[tuple[str, bool]] = []
    for start, end in sorted(line.marks):
        if at <= start < end:
            pieces += [(text[at:start], False), (text[start:end], True)]
            at = end
    return [*pieces, (text[at:], False)]
