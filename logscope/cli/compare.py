"""`logscope compare`."""

from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.options import help_for
from logscope.cli.output import Presentation, finish, prepare
from logscope.messages import choose_language


def compare(
    expected: Annotated[
        str, typer.Argument(metavar="EXPECTED", help=help_for("compare.help-expected"))
    ],
    actual: Annotated[str, typer.Argument(metavar="ACTUAL", help=help_for("compare.help-actual"))],
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="[NAME=]FILE", help=help_for("compare.help-input")),
    ] = None,
    input_shape: Annotated[
        str | None,
        typer.Option(
            "--input-shape",
            "--input_shape",
            metavar="SHAPES",
            help=help_for("compare.help-input-shape"),
        ),
    ] = None,
    dtype: Annotated[
        str | None, typer.Option(metavar="TYPE", help=help_for("compare.help-dtype"))
    ] = None,
    expected_dtype: Annotated[
        str | None, typer.Option(metavar="TYPE", help=help_for("compare.help-expected-dtype"))
    ] = None,
    output: options.ReportFormat = None,
    report_file: options.ReportFile = None,
    redact: options.Redact = False,
    lang: options.Lang = None,
    verbose: options.Verbose = False,
) -> None:
    language = choose_language(lang)
    presentation = Presentation(language, output, report_file, redact, verbose)
    # Each way of reading --input: whole, as a list, and after a name.
    parts = [part for one in inputs or () for part in (one, *one.split(","))]
    prepare(presentation, [expected, actual, *parts, *(one.partition("=")[2] for one in parts)])
    report = api.compare(
        expected,
        actual,
        inputs=inputs or (),
        input_shape=input_shape,
        dtype=dtype,
        expected_dtype=expected_dtype,
        lang=language,
    )
    finish(report, presentation)
