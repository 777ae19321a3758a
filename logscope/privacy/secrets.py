"""Mask tokens and passwords. A mask is as long as what it hides, so places in a line stay true."""

import re
from collections.abc import Iterable
from itertools import pairwise

from logscope.findings import Span
from logscope.privacy.rewriting import Edit, Value, edited, rewritten, texts_in
from logscope.privacy.secret_forms import shaped_secrets
from logscope.privacy.secret_names import may_name_one, named_secrets

_SHORTEST_SOUGHT = 8
_VALUE_START = r"""["']|<?\b[Vv]alue\b"""
_MOST_ABOVE = 200  # characters of the line above, which may hold a secret's name


def mask(text: str) -> str:
    return edited(text, _masks(_spans(text)))


def mask_below(text: str, above: str) -> str:
    return edited(text, _masks(_spans_below(text, above)))


def mask_part(part: str, line: str) -> str:
    """A value taken from a line, where the words that gave it away stayed behind."""
    hidden, at = mask(line), line.find(part)
    return mask(part if at < 0 or part in hidden else hidden[at : at + len(part)])


def mask_lines(lines: list[str]) -> list[str]:
    """Lines that follow one another, as the last, short row of a key is known only by the next."""
    return [
        re.sub(r"[\w+/=]+$", lambda row: "*" * len(row[0]), line)
        if "-----END" in following and "PRIVATE KEY" in following
        else mask(mask_below(line, above))
        for above, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False)
    ]


def masked(result: Value) -> Value:
    """A report, or any other result. A secret that is seen once is masked wherever it recurs."""
    pairs = pairwise(["", *texts_in(result)])
    spans = ((text, [*_spans(text), *_spans_below(text, above)]) for above, text in pairs)
    found = {text: some for text, some in spans if some}
    if not found:
        return result
    values = {text[start:end] for text, spans in found.items() for start, end in spans}
    sought = [one for one in values if len(one) >= _SHORTEST_SOUGHT and not one.isalpha()]

    def editor(text: str) -> list[Edit]:
        again = (re.finditer(re.escape(one), text) for one in sought if one in text)
        return _masks([*found.get(text, ()), *(m.span() for matches in again for m in matches)])

    return rewritten(result, editor)


def _masks(spans: Iterable[Span]) -> list[Edit]:
    edits: list[Edit] = []
    for start, end in sorted(spans):
        start = max(start, edits[-1].end) if edits else start
        if start < end:
            edits.append(Edit(start, end, "*" * (end - start)))
    return edits


def _spans(text: str) -> list[Span]:
    return [*shaped_secrets(text), *named_secrets(text)]


def _spans_below(text: str, above: str) -> list[Span]:
    """Of a value whose name is on the line above, as in YAML or indented JSON."""
    lead = above[-_MOST_ABOVE:]
    if not (may_name_one(lead) and (value := re.search(_VALUE_START, text))):
        return []
    shift = value.start() - len(lead) - 1  # past whatever a logger put before each line
    spans = named_secrets(f"{lead}\n{text[value.start() :]}")
    return [(start + shift, end + shift) for start, end in spans if start > len(lead)]
