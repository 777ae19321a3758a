"""The steps and tests of a log, each with the lines that are its own."""

from collections.abc import Iterator
from typing import NamedTuple

from logscope.structure import Scope
from logscope.structure.scopes import short_name
from logscope.viewing.logs import Log

Span = tuple[int, int]  # the first line and the last


class Step(NamedTuple):
    name: str
    outcome: str
    depth: int
    file: str
    spans: tuple[Span, ...]  # a test has one where it ran, and one for its report

    def holds(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.spans)


def steps_of(outline: list[Scope], log: Log) -> Iterator[Step]:
    spans: dict[Scope, list[Span]] = {}
    passed: dict[tuple[Scope | None, str], Scope] = {}
    for scope, span in _spans(outline, log.lines + 1):
        if scope.kind == "test" and scope.parent:
            key = scope.nearest("run"), short_name(scope.name)
            # A passed test's report is a scope of its own, since it has no verdict to give.
            if (scope.parent.kind, scope.parent.outcome) == ("part", "passed"):
                scope = passed.pop(key, scope)
            elif scope.outcome == "passed":
                passed.setdefault(key, scope)
        if scope.kind != "part":
            spans.setdefault(scope, []).append(span)
    for scope, own in spans.items():
        name = scope.name or (scope.type.id if scope.type else "")
        depth = sum(outer in spans for outer in scope.chain()) - 1
        yield Step(name, scope.outcome, depth, log.name, tuple(own))


def _spans(outline: list[Scope], end: int) -> Iterator[tuple[Scope, Span]]:
    """Each scope's lines.

    A scope ends at its verdict, with an enclosing scope, or where a scope outside it begins.
    """
    starts = [(one.reported_at, one) for one in outline if one.reported_at]
    starts += [(one.opener.line, one) for one in outline if one.opener]
    starts.sort(key=lambda start: start[0])
    lasts: list[int] = []
    around: list[int] = []
    for number, (first, scope) in enumerate(starts):
        while around and not _is_inside(scope, starts[around[-1]][1]):
            left = around.pop()
            lasts[left] = min(lasts[left], first - 1)
        around.append(number)
        lasts.append(min([end, *(line for line in _endings(scope) if line >= first)]))
    for (first, scope), last in zip(starts, lasts, strict=True):
        yield scope, (first, max(first, last))


def _is_inside(scope: Scope, other: Scope) -> bool:
    return scope is not other and scope.is_within(other)


def _endings(scope: Scope) -> Iterator[int]:
    for one in scope.chain():
        # A part is closed by the heading of whatever comes next.
        yield one.closed_at - (one.kind in ("part", "test"))
        if scope.kind == "test" and one.kind == "run":
            yield one.judged_at - 1
    if not (scope.type and (scope.type.output_follows or scope.outcome == "failed")):
        yield scope.judged_at
