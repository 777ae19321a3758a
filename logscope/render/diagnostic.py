"""Lay a report out like a compiler's diagnostics."""

from logscope.findings import Evidence, Finding, Input, Location, Report
from logscope.messages import Language, say
from logscope.render.excerpt import GUTTER_STYLE, beside, quote
from logscope.render.layout import Row, paragraph, printable
from logscope.render.prose import place, remarks, scoped_title, verdict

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
        rows: list[Row] = [[(printable(text), "")] for text in report.summary(self._language)]
        rows += [[]] if rows else []
        rows += [row for finding in findings[:in_full] for row in (*self.in_full(finding), [])]
        for finding in findings[in_full : in_full + _IN_BRIEF]:
            rows += self.headline(finding)
            if finding.scope:
                rows += self._remark(self._say("in-scope"), finding.scope[-1], 2)
            if (n := len(finding.figure)) > _IN_FULL:
                rows += self._remark(self._say("note"), self._say("baseline.in-full", n=n), 2)
        if (hidden := len(findings) - in_full - _IN_BRIEF) > 0:
            rows.append([(self._say("more-findings", n=hidden), "")])
        if len(findings) > in_full:
            rows.append([])
        if report.why:
            from logscope.render.why import why_rows

            rows += why_rows(report.why, self._language, self._width)
        return rows + self.verdict(report)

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

    def headline(self, finding: Finding, gutter: int = 2) -> list[Row]:
        label = f"{self._say(finding.severity)}[{finding.id}]"
        lead = [(label, _STYLES[finding.severity]), (": ", "bold")]
        title = paragraph(lead, finding.title, "bold", self._width, gutter + 4)
        return [*title, _place(finding.location, gutter)]

    def _remark(self, label: str, text: str, gutter: int) -> list[Row]:
        lead = [(f"{'':>{gutter}} = ", GUTTER_STYLE), (f"{label}: ", "bold")]
        return paragraph(lead, text, "", self._width, gutter + 5)

    def in_full(self, finding: Finding) -> list[Row]:
        gutter = self._gutter(finding)
        bar: Row = [(f"{'':>{gutter}} |", GUTTER_STYLE)]

        rows = self.headline(finding, gutter)
        if excerpt := self.excerpt(finding):
            rows += [bar, *excerpt, bar]
        for label, text in remarks(finding, self._language, self._verbose):
            rows += self._remark(label, text, gutter)
        if self._verbose and finding.consequences:
            rows += self._remark(
                self._say("note"), self._say("folded-shown", n=finding.folded), gutter
            )
            rows += self.consequences(finding)
        return rows

    def excerpt(self, finding: Finding) -> list[Row]:
        """The evidence and the figure, behind a gutter."""
        gutter = self._gutter(finding)
        bar: Row = [(f"{'':>{gutter}} |", GUTTER_STYLE)]
        files = list(dict.fromkeys(line.file for line in finding.evidence))
        lines = [*finding.evidence, *finding.context]
        lines.sort(
            key=lambda line: (files.index(line.file) * bool(finding.context), line.line or 0)
        )
        rows = self._quotes(lines, finding, gutter)
        if finding.figure:
            rows += [bar] if finding.evidence else []
            rows += ([*bar, (f" {printable(row)}", "")] for row in finding.figure)
        return rows

    def consequences(self, finding: Finding) -> list[Row]:
        return self._quotes(finding.consequences, finding, self._gutter(finding), marked=False)

    def _gutter(self, finding: Finding) -> int:
        quoted = (
            finding.evidence + finding.context + (finding.consequences if self._verbose else [])
        )
        return max([2, *(len(str(line.line)) for line in quoted)])

    def _quotes(
        self, lines: list[Evidence], finding: Finding, gutter: int, marked: bool = True
    ) -> list[Row]:
        rows: list[Row] = []
        file = finding.location.file
        for above, line in zip([None, *lines], lines, strict=False):
            if line.file != file:
                file = line.file
                rows.append(_place(Location(file, line.line), gutter))
            elif marked and finding.context and above and (line.line or 0) > (above.line or 0) + 1:
                rows.append([(f"{'...':>{gutter}}", GUTTER_STYLE)])
            if marked and line in finding.context:
                rows += beside(line, gutter, self._width)
                continue
            most_rows = 3 if (line.file, line.line) == finding.location or not marked else 2
            line = line if marked else line._replace(marks=())
            rows += quote(line, gutter, self._width, most_rows, _STYLES[finding.severity])
        return rows

    def verdict(self, report: Report) -> list[Row]:
        errors, style = report.errors, _STATUS_STYLES[report.status]
        rows = paragraph([], verdict(report, self._language), style, self._width, 2)
        if len(errors) > 1:  # the first may have scrolled away
            first = self._say("start-with", title=scoped_title(errors[0]))
            rows += paragraph([], first, "bold", self._width, 2)
        return rows


def _place(location: Location, gutter: int) -> Row:
    return [(f"{'':>{gutter}}--> ", GUTTER_STYLE), (printable(place(location)), "")]
