"""Mask tokens and passwords. A mask is as long as what it hides, so places in a line stay true."""

import re
from collections.abc import Iterable

from logscope.findings import Span
from logscope.privacy.rewriting import Edit, Value, edited, rewritten, texts_in
from logscope.privacy.secret_forms import shaped_secrets
from logscope.privacy.secret_names import named_secrets, secrets_below

_SHORTEST_SOUGHT = 8
_MOST_SOUGHT = 1000


def mask(text: str) -> str:
    return edited(text, _masks(_spans(text)))


def mask_part(part: str, line: str) -> str:
    """Mask a part of a line by the whole line, since the secret's name may be outside the part."""
    hidden, at = mask(line), line.find(part)
    return mask(part if at < 0 or part in hidden else hidden[at : at + len(part)])


def mask_continued(lines: list[str]) -> list[str]:
    """Mask what only a neighbouring line reveals: a value below its name, or a key's last row."""
    return [
        re.sub(r"[\w+/=]+$", lambda row: "*" * len(row[0]), line)
        if "-----END" in following and "PRIVATE KEY" in following
        else edited(line, _masks(secrets_below(line, above)))
        for above, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False)
    ]


class Masker:
    """Call it on texts in their order. A secret that is seen once is masked wherever it recurs."""

    def __init__(self) -> None:
        self._above = ""
        self._known: dict[str, None] = {}

    def __call__(self, text: str) -> str:
        return edited(text, self.edits(text, self.learn(text)))

    def learn(self, text: str) -> list[Span]:
        spans = [*_spans(text), *secrets_below(text, self._above)]
        self._above = text
        for value in (text[start:end] for start, end in spans):
            is_telling = len(value) >= _SHORTEST_SOUGHT and not value.isalpha()
            if is_telling and len(self._known) < _MOST_SOUGHT:
                self._known[value] = None
        return spans

    def edits(self, text: str, spans: list[Span]) -> list[Edit]:
        again = (re.finditer(re.escape(one), text) for one in self._known if one in text)
        return _masks([*spans, *(found.span() for matches in again for found in matches)])


def masked(result: Value) -> Value:
    """A report, a list of lines, or any other result."""
    masker = Masker()
    found = {text: spans for text in texts_in(result) if (spans := masker.learn(text))}
    if not found:
        return result
    return rewritten(result, lambda text: masker.edits(text, found.get(text, [])))


def _masks(spans: Iterable[Span]) -> list[Edit]:
    edits: list[Edit] = []
    for start, end in sorted(spans):
        start = max(start, edits[-1].end) if edits else start
        if start < end:
            edits.append(Edit(start, end, "*" * (end - start)))
    return edits


def _spans(text: str) -> list[Span]:
    return [*shaped_secrets(text), *named_secrets(text)]
