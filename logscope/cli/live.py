"""Print a followed log's findings as they come."""

import sys
from collections.abc import Sequence

import typer

from logscope.cli.options import Format
from logscope.cli.output import Presentation, fit_to_show, show_notices, writing
from logscope.findings import Report
from logscope.following.news import News
from logscope.messages import say
from logscope.render.diagnostic import Diagnostic
from logscope.render.terminal import terminal_width, write
from logscope.sources import Target


class Live:
    """Findings go to stdout, or to stderr if a document is to be written at the end."""

    def __init__(self, presentation: Presentation, targets: Sequence[Target]) -> None:
        self._presentation, self._targets = presentation, targets
        self._is_text = presentation.chosen_format is Format.text and not presentation.file
        self._stream = sys.stdout if self._is_text else sys.stderr
        self._news = News(presentation.language, terminal_width(), presentation.verbose)
        if sys.stderr.isatty():
            write([[(say("follow.following", presentation.language), "dim")]], sys.stderr)

    def tell(self, report: Report) -> None:
        shown = self._presentation._replace(format=Format.text)
        # Reading the logs again, for context, is only worth it when there is something to print.
        if self._news.has_news(report):
            rows = self._news.rows(fit_to_show(report, shown, self._targets))
            with writing(shown.language, self._stream):
                write(rows, self._stream)

    def finish(self, report: Report) -> None:
        """As text, only the verdict is left to say. A document is left to the caller."""
        if self._is_text:
            self.tell(report)
            shown, language = self._presentation.hidden(report), self._presentation.language
            with writing(language):
                show_notices(shown.inputs, shown.notices, language, self._presentation.verbose)
                write(Diagnostic(language, terminal_width()).verdict(shown), sys.stdout)
            raise typer.Exit(report.exit_status)
