"""A fault at a place in a description, with the edits that mend it if only one answer is right."""

from collections.abc import Iterable
from typing import NamedTuple

from logscope.findings import Confidence, Span


class Edit(NamedTuple):
    span: Span
    text: str


class Phrase(NamedTuple):
    """A fact that is told in the reader's language."""

    name: str


class Fault(NamedTuple):
    id: str  # in messages/singleop.toml, after `singleop-`
    span: Span
    facts: dict[str, object]
    edits: list[Edit]
    confidence: Confidence | None = None


def fault(kind: str, span: Span, edits: Iterable[Edit] = (), /, **facts: object) -> Fault:
    """Facts that are None are unknown, and their sentences are left out."""
    known = {name: value for name, value in facts.items() if value is not None}
    return Fault(kind, span, known, list(edits))
