"""Lay a report out like a compiler's diagnostics."""

from logscope.findings import Evidence, Finding, Input, Location, Report
from logscope.language import Language, say
from logscope.render.excerpt import GUTTER_STYLE, quote
from logscope.render.layout import Row, paragraph, printable

_IN_FULL = 3
_IN_BRIEF = 8
_SKIPPED_SHOWN = 5
_STYLES = {"error": "bold red", "warning": "bold yellow"}
_STATUS_STYLES = {"failed": "bold red", "ok": "bold green", "unread": "bold yellow"}


class Diagnostic:
    def __init__(self, language: Language, width: int, verbose: bool = False) -> None:
        self._language: Language = language
        self._width = width
        self._verbose = verbose

    def result(self, report: Report) -> list[Row]:
        """The findings and the verdict. Only the first few are in full, to fit a screen."""
        findings = report.findings
        in_full = len(findings) if self._verbose else min(len(report.errors or findings), _IN_FULL)
        rows = [row for finding in findings[:in_full] for row in (*self._in_full(finding), [])]
        for finding in findings[in_full : in_full + _IN_BRIEF]:
            rows += self._headline(finding, 2)
        if (hidden := len(findings) - in_full - _IN_BRIEF) > 0:
            rows.append([(self._say("more-findings", n=hidden), "")])
        if len(findings) > in_full:
            rows.append([])
        return rows + self._verdict(report)

    def notices(self, inputs: list[Input], notices: list[str]) -> list[Row]:
        rows: list[Row] = []
        skipped = [entry for entry in inputs if entry.skipped]
        harmless = [entry for entry in skipped if not entry.unread]
        shown = harmless if self._verbose else harmless[:_SKIPPED_SHOWN]
        for entry in (*(entry for entry in skipped if entry.unread), *shown):
            rows += self._skipped(entry)
        if hidden := len(harmless) - len(shown):
            rows += self._notice("skipped", self._say("more-findings", n=hidden))
        for notice in notices:
            rows += self._notice("note", notice)
        return rows

    def _say(self, phrase: str, **values: object) -> str:
        return say(phrase, self._language, **values)

    def _notice(self, label: str, text: str, style: str = "bold") -> list[Row]:
        return paragraph([(f"{self._say(label)}: ", style)], text, "", self._width, 2)

    def _skipped(self, entry: Input) -> list[Row]:
        label, style = ("not-read", _STYLES["warning"]) if entry.unread else ("skipped", "bold")
        # One row, so that the path can be copied.
        text = printable(f"{entry.file}: {entry.skipped}")
        return [[(f"{self._say(label)}: ", style), (text, "")]]

    def _headline(self, finding: Finding, gutter: int) -> list[Row]:
        label = f"{self._say(finding.severity)}[{finding.id}]"
        lead = [(label, _STYLES[finding.severity]), (": ", "bold")]
        title = paragraph(lead, finding.title, "bold", self._width, gutter + 4)
        return [*title, _place(finding.location, gutter, "-->")]

    def _in_full(self, finding: Finding) -> list[Row]:
        quoted = finding.evidence + (finding.consequences if self._verbose else [])
        gutter = max([2, *(len(str(line.line)) for line in quoted)])
        bar: Row = [(f"{'':>{gutter}} |", GUTTER_STYLE)]

        def remark(label: str, text: str) -> list[Row]:
            lead = [(f"{'':>{gutter}} = ", GUTTER_STYLE), (f"{self._say(label)}: ", "bold")]
            return paragraph(lead, text, "", self._width, gutter + 5) if text else []

        rows = [*self._headline(finding, gutter), bar]
        rows += self._quotes(sorted(finding.evidence, key=lambda e: e.line or 0), finding, gutter)
        if finding.figure:
            rows += [bar] if finding.evidence else []
            rows += ([*bar, (f" {printable(row)}", "")] for row in finding.figure)
        rows += [bar, *remark("cause", finding.cause)]
        for fix in finding.fixes:
            rows += remark("fix", fix)
        for note in finding.notes:
            rows += remark("note", note)
        counts = [self._say("repeats", n=finding.count)] if finding.count > 1 else []
        if finding.folded and not self._verbose:
            counts.append(self._say("folded", n=finding.folded))
        rows += remark("note", self._say("comma").join(counts))
        codes = finding.codes[:4]
        codes_note = self._say("codes", n=len(codes), codes=", ".join(codes)) if codes else ""
        rows += remark("confidence", self._say(finding.confidence) + codes_note)
        if self._verbose and finding.consequences:
            rows += remark("note", self._say("folded-shown", n=finding.folded))
            rows += self._quotes(finding.consequences, finding, gutter, marked=False)
        return rows

    def _quotes(
        self, lines: list[Evidence], finding: Finding, gutter: int, marked: bool = True
    ) -> list[Row]:
        rows: list[Row] = []
        file = finding.location.file
        for line in lines:
            if line.file != file:
                file = line.file
                rows.append(_place(Location(file, line.line), gutter, ":::"))
            most_rows = 3 if (line.file, line.line) == finding.location or not marked else 2
            line = line if marked else line._replace(marks=())
            rows += quote(line, gutter, self._width, most_rows, _STYLES[finding.severity])
        return rows

    def _verdict(self, report: Report) -> list[Row]:
        errors = report.errors
        warnings = len(report.findings) - len(errors)
        counts = [self._say("n-errors", n=len(errors))] if errors else []
        counts += [self._say("n-warnings", n=warnings)] if warnings else []
        read = sum(bool(entry.bytes) for entry in report.inputs)
        phrase: str = report.status
        if errors and errors[0].confidence == "low":
            phrase = "failed-unknown"
        elif not read and phrase == "unread":
            phrase = "unread-all"
        inputs = self._say("n-inputs", n=read)
        verdict = self._say(phrase, counts=self._say("comma").join(counts), inputs=inputs)
        if phrase == "ok" and counts:
            verdict += self._say("comma") + counts[0]
        rows = paragraph([], verdict, _STATUS_STYLES[report.status], self._width, 2)
        if len(errors) > 1:  # the first may have scrolled away
            first = self._say("start-with", title=errors[0].title)
            rows += paragraph([], first, "bold", self._width, 2)
        return rows


def _place(location: Location, gutter: int, arrow: str) -> Row:
    line = f":{location.line}" if location.line else ""
    return [(f"{'':>{gutter}}{arrow} ", GUTTER_STYLE), (printable(location.file) + line, "")]
