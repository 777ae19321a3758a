"""`logscope doctor`."""

from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.options import help_for
from logscope.cli.output import Presentation, finish, prepare
from logscope.messages import choose_language


def doctor(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help=help_for("host.help-files"))
    ] = None,
    python: Annotated[
        str | None, typer.Option(metavar="EXE", help=help_for("host.help-python"))
    ] = None,
    output: options.ReportFormat = None,
    report_file: options.ReportFile = None,
    redact: options.Redact = False,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    language = choose_language(lang)
    # A machine's faults are independent, so each is shown in full.
    presentation = Presentation(language, output, report_file, redact, True, encoding)
    targets = prepare(presentation, files or ["-"])
    given = targets if files else []
    finish(api.doctor(*given, python=python, lang=language, encoding=encoding), presentation, given)
