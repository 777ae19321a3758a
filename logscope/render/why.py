"""Lay out why the first finding's line won."""

from logscope.findings import Location, ScoredLine, Why
from logscope.messages import Language, say
from logscope.render.excerpt import GUTTER_STYLE, quote
from logscope.render.layout import Row, paragraph, printable
from logscope.render.prose import place


def why_rows(why: Why, language: Language, width: int) -> list[Row]:
    method = [*paragraph([], why.method, "", width, 0), []]
    if why.by_score:
        rows = _scored(why.winner, "why.winner", language, width)
        for line in why.runners_up:
            rows += _scored(line, "why.runner-up", language, width)
        return rows + method
    rows = _quoted(why.winner, "why.winner", "", language, width) + method
    for line in why.runners_up[:1]:
        rows += _scored(line, "why.best-score", language, width)
    return rows


def _scored(scored: ScoredLine, label: str, language: Language, width: int) -> list[Row]:
    total = say("why.score", language, score=f"{scored.score:.1f}")
    rows = _quoted(scored, label, f" ({total})", language, width)
    for reason in scored.reasons:
        rows += paragraph([(f"{reason.weight:+7.1f} ", GUTTER_STYLE)], reason.text, "", width, 8)
    return [*rows, []]


def _quoted(
    scored: ScoredLine, label: str, aside: str, language: Language, width: int
) -> list[Row]:
    line = scored.line
    where = printable(place(Location(line.file, line.line)))
    heading: Row = [(f"{say(label, language)}: ", "bold"), (where + aside, "")]
    return [heading, *quote(line, max(len(str(line.line)), 2), width, 2, "")]
