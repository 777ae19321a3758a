"""Fit text into terminal columns. Log text stays text: no escape in it reaches the terminal."""

import re
from collections.abc import Iterator

from rich.cells import cell_len

Segment = tuple[str, str]  # text, style
Row = list[Segment]

# GitHub Actions obeys `##[` anywhere in a line, Azure `##vso[`, and TeamCity `##teamcity[`.
CI_COMMAND = r"##(?=[A-Za-z]*\[)"

_CLOSING = "，。；：、）！？"
# A word, a run of spaces, or one wide character (which may end a line) with its punctuation.
_TOKEN = rf"[!-~]+[{_CLOSING}]*| +|（?[^!-~ ][{_CLOSING}]*"
_COMMAND = rf"`([^`]+)`[!-/:-@]*[{_CLOSING}]*"


def printable(text: str) -> str:
    """The same length as `text`, with controls, direction overrides and `##[` replaced."""
    if "##" in text:
        text = re.sub(CI_COMMAND, "# ", text)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def inert(row: Row) -> Row:
    """GitHub Actions obeys a line that starts with `::`, however far it is indented."""
    if not "".join(text for text, _ in row).lstrip().startswith("::"):
        return row
    at = next(index for index, (text, _) in enumerate(row) if ":" in text)
    text, style = row[at]
    return [*row[:at], (text.replace(":", ": ", 1), style), *row[at + 1 :]]


def break_lines(text: str, width: int, first_width: int | None = None) -> list[tuple[int, int]]:
    """Where each row starts and ends. Rich breaks only at spaces, of which Chinese has none."""
    rows, start, used = [], 0, 0
    room = max(width if first_width is None else first_width, 1)
    for token in _tokens(text, longest_command=width - 4):
        size = cell_len(token[0])
        if token[0][0] != " " and used + size > room:
            if size > width:  # too long for any row, so it starts where it stands
                for at in range(*token.span()):
                    if used + cell_len(text[at]) > room:
                        rows.append((start, at))
                        start, used, room = at, 0, width
                    used += cell_len(text[at])
                continue
            rows.append((start, token.start()))
            start, used, room = token.start(), 0, width
        used += size
    rows.append((start, len(text)))
    return [(start, start + len(text[start:end].rstrip())) for start, end in rows]


def _tokens(text: str, longest_command: int) -> Iterator[re.Match[str]]:
    """A quoted command that fits a row stays whole, so that it can be copied."""
    plain, at = re.compile(_TOKEN), 0
    while token := plain.match(text, at):
        command = text[at] == "`" and re.compile(_COMMAND).match(text, at)
        token = command if command and len(command[1]) <= longest_command else token
        yield token
        at = token.end()


def paragraph(lead: Row, text: str, style: str, width: int, indent: int) -> list[Row]:
    """`text` after `lead`, with later rows indented."""
    text = printable(text)
    first_width = width - sum(cell_len(part) for part, _ in lead)
    first, *rest = (text[a:b] for a, b in break_lines(text, width - indent, first_width))
    return [[*lead, (first, style)], *([(" " * indent, ""), (row, style)] for row in rest)]
