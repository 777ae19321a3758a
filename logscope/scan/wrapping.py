"""Put together the rows of a log that was copied from a terminal, which broke each long line."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from rich.cells import cell_len

from logscope.scan.cleaning import cleaned

_NARROWEST, _WIDEST = 50, 320
_USUAL_WIDTHS = {80: 2, 120: 1, 100: 1, 132: 1, 160: 1, 200: 1}  # width: the score that it adds
_SAMPLE_BYTES = 1 << 16
_ENOUGH_SCORE, _SURE_SCORE = 4, 7
_LONG_WORD, _MOST_TRIED, _MOST_WIDER = 16, 8, 5
# Programs pad these to the terminal's width themselves. JSON framing keeps them alike.
_PADDED = r"(?:[=_*!+#~─━-]{2}|[|│]|-\+|%\]|/s\]|/it\]|\"\})$"
_LINE_START = (
    r"\[[A-Z]{4,8}\] |\[rank\d+\]:|Traceback \(|  File \"|[EW]\w\d{4}[: ]|\w+Error: "
    r"|\d{4}-\d\d-\d\d[ T]"
)


def join_wrapped_lines(blocks: Iterator[bytes], known: str) -> Iterator[bytes]:
    """Join wrapped rows on the first row's line, and pad with empty lines to keep numbering.

    `known` is text with the words that logs use.
    """
    first = next(blocks, b"")
    width = _wrapped_at(first[:_SAMPLE_BYTES], known)
    for data in chain([first] if first else [], blocks):
        yield _joined(_rows(data), width).encode(errors="surrogateescape") if width else data


def _rows(data: bytes) -> list[str]:
    text = cleaned(data).decode(errors="surrogateescape")
    return text.replace("\r\n", "\n").split("\n")


def _wrapped_at(sample: bytes, known: str) -> int:
    """The terminal width at which the rows seem to be wrapped; 0 if there is none."""
    if sum(len(row) > 3 * _WIDEST for row in sample.split(b"\n")) > _MOST_WIDER:
        return 0
    rows = _rows(sample)
    widths = sorted((cell_len(row.rstrip()) for row in rows), reverse=True)
    # What someone typed around the paste may be wider.
    tried = (
        one for one in dict.fromkeys(widths[: _MOST_WIDER + 1]) if _NARROWEST <= one <= _WIDEST
    )
    needed = {widths[0]: _ENOUGH_SCORE}
    return next((w for w in tried if _wrap_score(rows, w, known) >= needed.get(w, _SURE_SCORE)), 0)


def _wrap_score(rows: list[str], width: int, known: str) -> int:
    breaks = [
        (row.rstrip(), below)
        for row, below in pairwise(rows)
        if cell_len(row.rstrip()) == width and _goes_on(row.rstrip(), below)
    ]
    shapes = len({re.sub(r"[\W\d]", "", row) for row, _ in breaks})
    cut = any(_is_cut(row, below, known) for row, below in breaks[:_MOST_TRIED])
    in_word = any(re.fullmatch(r"\w[a-z\d_]", row[-1] + below[0]) for row, below in breaks)
    # Each term is evidence that the rows do not fill the width by chance.
    signs = shapes + in_word + 3 * cut + _USUAL_WIDTHS.get(width, 0)
    # Text that was wrapped between words fills the width now and then too.
    between_words = sum(
        len(row) < width - 1 and len(row) + len(below.partition(" ")[0]) >= width
        for row, below in pairwise(rows)
        if len(row) > width - _LONG_WORD and _goes_on(row, below)
    )
    return signs if 2 * between_words <= len(breaks) else 0


def _goes_on(row: str, below: str) -> bool:
    return bool(below.strip() and not (re.search(_PADDED, row) or re.match(_LINE_START, below)))


def _is_cut(row: str, below: str, known: str) -> bool:
    """Whether a known word or a bracket begins in one row and ends in the next."""
    if halves := re.search(r"([A-Za-z]+)\n([a-z]+)", f"{row}\n{below}"):
        word = halves[1] + halves[2]
        if len(word) > 3 and re.search(rf"(?<![A-Za-z]){word}(?![a-z])", known):
            return True
    if row[-1] in ",=" or below[0] == "=":  # a space stood there
        return False
    return bool(re.search(r"[\[(][^\])]*$", row) and re.match(r"[^\[(]*[\])]", below))


def _joined(rows: list[str], width: int) -> str:
    lines, start = [rows[0]], 0
    for row, below in pairwise(rows):
        filled = cell_len(row.rstrip())
        # A terminal drops a space at the edge, and moves a wide character that does not fit.
        if filled in (width, width - 1) and _goes_on(row.rstrip(), below):
            space = " " * (filled < width and cell_len(below[0]) == 1)
            lines[start] = lines[start].rstrip() + space + below
            lines.append("")
        else:
            start = len(lines)
            lines.append(below)
    return "\n".join(lines)
