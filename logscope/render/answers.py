"""Lay out what `logscope code` answers."""

from logscope.knowledge.answers import Answer
from logscope.messages import Language, say
from logscope.render.layout import Row, paragraph, printable


def in_full(found: list[Answer], language: Language, width: int) -> list[Row]:
    rows: list[Row] = []
    for answer in found:
        rows += paragraph(
            [(f"{printable(answer.code)}: ", "bold red")], answer.meaning, "bold", width, 4
        )
        releases = answer.releases and say("codes.releases", language, releases=answer.releases)
        category = answer.category if answer.category != "unknown" else ""
        about = filter(None, (answer.symbol, answer.component, category, releases))
        rows += paragraph([("  ", "")], " | ".join(about), "dim", width, 4)
        for label, texts in (
            ("codes.look-for", [answer.look_for]),
            ("cause", answer.causes),
            ("fix", answer.fixes),
            ("note", answer.notes),
            ("codes.related", [", ".join(answer.related)]),
        ):
            lead = [("  = ", "bold blue"), (f"{say(label, language)}: ", "bold")]
            rows += (row for text in texts if text for row in paragraph(lead, text, "", width, 6))
        rows.append([])
    if len(found) > 1:
        return rows + paragraph([], say("codes.several", language, n=len(found)), "", width, 2)
    return rows[:-1]


def in_brief(found: list[Answer]) -> list[Row]:
    """One unwrapped line each, for grep."""
    return [
        [
            (f"{printable(answer.code):<12} ", "bold"),
            (printable(f"{answer.symbol}  " if answer.symbol else ""), "dim"),
            (printable(answer.meaning), ""),
        ]
        for answer in found
    ]
