"""A report as Markdown, for a job summary, an issue or a forum.

Log text is only ever inside code, or escaped, and never starts a line.
"""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from logscope.findings import Finding, Report
from logscope.messages import Language, say
from logscope.render.diagnostic import Diagnostic
from logscope.render.layout import Row, printable
from logscope.render.prose import code_spans, place, remarks, verdict
from logscope.render.terminal import WIDEST, as_text
from logscope.render.why import why_rows

_IN_FULL = 10
_IN_BRIEF = 50
_WORD = r"([!-_a-~]+)"
# Forges make links and mentions of these even when they are escaped, but not inside code.
_LINKED = r"://|www\.|@|#\d|^//|\w\.(?:com|cn|net|org|io)\b"


def to_markdown(report: Report, language: Language, verbose: bool) -> str:
    return "\n\n".join(_blocks(report, language, verbose)) + "\n"


def _blocks(report: Report, language: Language, verbose: bool) -> Iterator[str]:
    yield f"## logscope{say('reports.colon', language)}{_prose(verdict(report, language))}"
    if summary := report.summary(language):
        yield _fenced([[(printable(text), "")] for text in summary])
    findings = report.findings
    in_full = len(findings) if verbose else min(len(report.errors or findings), _IN_FULL)
    for finding in findings[:in_full]:
        yield from _in_full(finding, language, verbose)
    if others := findings[in_full:]:
        yield f"### {say('reports.others', language)}"
        yield "\n".join(
            f"- {_headline(finding, language)} ({_where(finding)})"
            for finding in others[:_IN_BRIEF]
        )
        if len(others) > _IN_BRIEF:
            yield say("more-findings", language, n=len(others) - _IN_BRIEF)
    if report.why:
        yield _fenced(why_rows(report.why, language, WIDEST))
    about = [
        _item(say("not-read", language), f"{_code(one.file)} ({_prose(one.skipped)})", language)
        for one in report.inputs
        if one.unread and one.skipped
    ]
    about += (_item(say("note", language), _prose(text), language) for text in report.notices)
    if about:
        yield f"### {say('reports.about-inputs', language)}"
        yield "\n".join(about)


def _in_full(finding: Finding, language: Language, verbose: bool) -> Iterator[str]:
    diagnostic = Diagnostic(language, WIDEST, verbose)
    yield f"### {_headline(finding, language)}"
    yield f"{_code(place(finding.location))} · {_code(finding.id)}"
    if rows := diagnostic.excerpt(finding):
        yield _fenced(rows)
    said = remarks(finding, language, verbose)
    yield "\n".join(_item(label, _prose(text), language) for label, text in said)
    if verbose and finding.consequences:
        yield say("folded-shown", language, n=finding.folded)
        yield _fenced(diagnostic.consequences(finding))


def _headline(finding: Finding, language: Language) -> str:
    return say(finding.severity, language) + say("reports.colon", language) + _prose(finding.title)


def _where(finding: Finding) -> str:
    return ", ".join(map(_code, [*finding.scope[-1:], place(finding.location)]))


def _item(label: str, text: str, language: Language) -> str:
    return f"- **{label}**{say('reports.colon', language)}{text}"


def _prose(text: str) -> str:
    pieces = [
        (word, quoted or bool(re.search(_LINKED, word)))
        for piece, quoted in code_spans(printable(text))
        for word in ([piece] if quoted else re.split(_WORD, piece))
        if word
    ]
    # Neighbours are joined, as the backticks of two spans would run together.
    return "".join(
        (_code if is_code else _escaped)("".join(word for word, _ in run))
        for is_code, run in groupby(pieces, key=lambda piece: piece[1])
    )


def _escaped(text: str) -> str:
    # An underscore inside a word is no emphasis, and names are full of them.
    text = re.sub(r"[\\*\[\]#|]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])", r"\\\g<0>", text)
    return re.sub(r"[`~${]", lambda sign: f"&#{ord(sign[0])};", html.escape(text, quote=False))


def _code(text: str) -> str:
    text = printable(text)
    ticks = _more_backticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _fenced(rows: list[Row]) -> str:
    text = as_text(rows)
    fence = _more_backticks(text, 3)
    return f"{fence}text\n{text}{fence}"


def _more_backticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
