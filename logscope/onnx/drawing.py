"""Draw a node between its producers and consumers, in rows that fit 80 columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from logscope.messages import Language, say

if TYPE_CHECKING:
    from logscope.onnx.graph import Node, Scope

WIDTH = 74
_MOST_INPUTS = 8
_MOST_CONSUMERS = 4
_WIDEST_TYPE = 34


def draw(node: Node, language: Language, odd: int | None = None) -> list[str]:
    """`odd` is the position of an input to mark."""
    scope = node.scope
    given = [(at, name) for at, name in enumerate(node.proto.input) if name]
    shown = [(at, name) for at, name in given if at < _MOST_INPUTS or at == odd]
    above = [
        (("!" if at == odd else " ") + say("model.in", language, n=at), name, "<-", source)
        for at, name in shown
        for source in [origin(scope, name, language)]
    ]
    below = [
        (" " + say("model.out", language, n=at), name, "->", user)
        for at, name in enumerate(node.proto.output[:_MOST_INPUTS])
        if name
        for user in _users(scope, name, language)
    ]
    rows = columns(
        [
            (label, _cut_end(str(scope.tensor(name)), _WIDEST_TYPE), arrow, other)
            for label, name, arrow, other in above + below
        ]
    )
    hidden = len(given) - len(shown)
    more = [" " + say("model.more-inputs", language, n=hidden)] if hidden else []
    middle = f" ==> {cut(describe(node), WIDTH - 5)}"
    return [*rows[: len(above)], *more, middle, *rows[len(above) :]]


def describe(node: Node) -> str:
    return f"{node.name} ({node.op})"


def origin(scope: Scope, name: str, language: Language) -> str:
    owner = scope.owner(name)
    if owner and name in owner.producers:
        return describe(owner.producers[name])
    role = "nothing" if not owner else "graph-input" if name in owner.inputs else "weight"
    return say(f"model.{role}", language, name=name)


def _users(scope: Scope, name: str, language: Language) -> list[str]:
    consumers = scope.consumers.get(name, [])
    users = [describe(node) for node in consumers[:_MOST_CONSUMERS]]
    if len(consumers) > _MOST_CONSUMERS:
        users.append(say("model.more-nodes", language, n=len(consumers) - _MOST_CONSUMERS))
    if any(output.name == name for output in scope.graph.output):
        users.append(say("model.graph-output", language, name=name))
    return users or [say("model.unused", language)]


def columns(rows: Sequence[Sequence[str]], width: int | None = WIDTH) -> list[str]:
    """Aligned rows. The last cell gives way when a row is too wide."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *cells, last in rows:
        padded = zip(cells, widths, strict=False)
        start = "".join(cell + " " * (room - cell_len(cell) + 2) for cell, room in padded)
        lines.append((start + (cut(last, width - cell_len(start)) if width else last)).rstrip())
    return lines


def cut(text: str, width: int) -> str:
    """Node names are paths, so the end is the part worth keeping."""
    if cell_len(text) <= width:
        return text
    text = text[-width:]
    while text and cell_len(text) > width - 3:
        text = text[1:]
    return "..." + text


def _cut_end(text: str, width: int) -> str:
    return cut(text[::-1], width)[::-1]
