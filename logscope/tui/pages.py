"""What the view says of a finding or a line, in the rows that the commands print."""

import re

from rich.text import Text

from logscope.findings import Finding, Report
from logscope.knowledge import Library
from logscope.knowledge.lookup import Lookup
from logscope.messages import Language, say
from logscope.privacy.secrets import mask
from logscope.render.answers import in_full
from logscope.render.diagnostic import Diagnostic
from logscope.render.layout import Row, paragraph, printable
from logscope.render.prose import place
from logscope.render.terminal import WIDEST, as_text
from logscope.render.why import why_rows
from logscope.viewing.browser import Shown

_CODE = r"\b(?:[EW][A-Z\d]\d{4}|ERR\d{5}|MIE\w{9}|[1-5]\d{5}|0x[\da-fA-F]{6,16}|ACL\w*_ERR\w+)\b"
_MOST_CODES = 3


def current(shown: Shown, width: int) -> Text:
    """Where the cursor's line is, and as much of its message as two rows hold."""
    where = printable(mask(place(shown.location)))
    rows = paragraph([], shown.brief[: 2 * width].strip(), "", width, 0)
    lead = Text(where if len(where) <= width else f"...{where[3 - width :]}", "bold")
    return Text("\n").join([lead, *(Text.assemble(*row) for row in rows[:2])])


def line(shown: Shown, width: int) -> list[Row]:
    where = paragraph([], mask(place(shown.location)), "bold", width, 0)
    return [*where, [], *paragraph([], shown.text, "", width, 0)]


def finding(one: Finding, width: int, language: Language) -> list[Row]:
    return Diagnostic(language, width, verbose=True).in_full(one)


def to_copy(one: Finding, language: Language) -> str:
    return as_text(Diagnostic(language, WIDEST).in_full(one))


def why(report: Report, width: int, language: Language) -> list[Row]:
    if report.why:
        return why_rows(report.why, language, width)
    return paragraph([], say("view.no-why", language), "", width, 0)


def codes(shown: Shown, library: Library, width: int, language: Language) -> list[Row]:
    """The line's own code if it has one; else whatever in it is a known code."""
    lookup = Lookup(library, None, language)
    names = [shown.code] if shown.code else re.findall(_CODE, shown.brief)
    known = [found for name in dict.fromkeys(names) if (found := lookup.find(name))]
    rows = [row for found in known[:_MOST_CODES] for row in (*in_full(found, language, width), [])]
    return rows or paragraph([], say("view.no-code", language), "", width, 0)
