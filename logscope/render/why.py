"""Lay out why the first finding's line won."""

from logscope.findings import Location, ScoredLine, Why
from logscope.messages import Language, say
from logscope.render.excerpt import GUTTER_STYLE, quote
from logscope.render.layout import Row, paragraph, printable
from logscope.render.prose import place


def why_rows(why: Why, language: Language, width: int) -> list[Row]:
    rows = _scored(why.winner, "why.winner", language, width)
    for line in why.runners_up:
        rows += _scored(line, "why.runner-up", language, width)
    return [*rows, *paragraph([], why.method, "", width, 0), []]


def _scored(scored: ScoredLine, label: str, language: Language, width: int) -> list[Row]:
    line = scored.line
    where = printable(place(Location(line.file, line.line)))
    total = say("why.score", language, score=f"{scored.score:.1f}")
    rows: list[Row] = [[(f"{say(label, language)}: ", "bold"), (f"{where} ({total})", "")]]
    rows += quote(line, max(len(str(line.line)), 2), width, 2, "")
    for reason in scored.reasons:
        rows += paragraph([(f"{reason.weight:+7.1f} ", GUTTER_STYLE)], reason.text, "", width, 8)
    return [*rows, []]
