"""Quote a log line in a gutter, with the values that matter underlined."""

from rich.cells import cell_len

from logscope.findings import Evidence
from logscope.render.layout import Row, break_lines, printable

GUTTER_STYLE = "bold blue"
_CUT = "..."


def beside(line: Evidence, gutter: int, width: int) -> list[Row]:
    """A line of context, marked with a dash as grep marks one."""
    rows = quote(line, gutter, width, 2, "")
    return [[(lead.replace("|", "-"), style), (text, "dim")] for (lead, style), (text, _) in rows]


def quote(line: Evidence, gutter: int, width: int, most_rows: int, mark_style: str) -> list[Row]:
    room = width - gutter - 3
    start, end = line.focus
    # A short line fits whole; of a long one, the header is the part to lose.
    if len(line.text.strip()) <= room:
        start, end = len(line.text) - len(line.text.lstrip()), len(line.text)
    elif line.marks and line.marks[0][0] - start > room * (most_rows - 1):
        start = line.text.rfind(" ", start, line.marks[0][0] - 20) + 1 or line.marks[0][0] - 20
    lead = f"{_CUT} " if line.text[:start].strip() else ""
    text = lead + printable(line.text[start:end])
    shift = len(lead) - start
    spans = break_lines(text, room)
    if len(spans) > most_rows:
        last, stop = spans[most_rows - 1]
        stop = last + break_lines(text[last:stop], room - len(_CUT) - 1)[0][1]
        text = f"{text[:stop]} {_CUT}"
        spans = [*spans[: most_rows - 1], (last, len(text))]

    rows: list[Row] = []
    for index, (first, stop) in enumerate(spans):
        number = str(line.line) if index == 0 and line.line else ""
        rows.append([(f"{number:>{gutter}} | ", GUTTER_STYLE), (text[first:stop], "")])
        carets = ""
        for mark_start, mark_end in line.marks:
            low, high = max(mark_start + shift, first), min(mark_end + shift, stop)
            if low < high and cell_len(text[first:low]) >= len(carets):
                carets = carets.ljust(cell_len(text[first:low])) + "^" * cell_len(text[low:high])
        if carets:
            rows.append([(f"{'':>{gutter}} | ", GUTTER_STYLE), (carets, mark_style)])
    return rows
