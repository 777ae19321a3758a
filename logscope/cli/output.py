"""Put a command's result on the standard streams."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

import typer

from logscope.cli.options import Format
from logscope.findings import Input, Report
from logscope.language import Language, say
from logscope.render.diagnostic import Diagnostic
from logscope.render.json_report import to_json
from logscope.render.layout import printable
from logscope.render.terminal import ProgressBar, terminal_width, write
from logscope.sources import Progress


def stop(message: str) -> NoReturn:
    print(f"logscope: {printable(message)}", file=sys.stderr)
    sys.exit(2)


@contextmanager
def progress_bar(language: Language) -> Iterator[Progress | None]:
    with closing(ProgressBar(say("reading", language))) as bar:
        yield bar if sys.stderr.isatty() else None


@contextmanager
def writing(language: Language) -> Iterator[None]:
    """Around anything that prints a result, which a closed pipe or a full disk can refuse."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Python would try the unwritten rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # `| head` has seen enough
            stop(say("cannot-write", language, reason=error.strerror))


def show_notices(
    inputs: list[Input], notices: list[str], language: Language, verbose: bool
) -> None:
    write(Diagnostic(language, terminal_width(), verbose).notices(inputs, notices), sys.stderr)


def finish(report: Report, output: Format, language: Language, verbose: bool) -> NoReturn:
    """Show the report, and exit with its status."""
    diagnostic = Diagnostic(language, terminal_width(), verbose)
    with writing(language):
        show_notices(report.inputs, report.notices, language, verbose)
        if output is Format.json:
            sys.stdout.buffer.write(to_json(report.to_dict()))
        else:
            write(diagnostic.result(report), sys.stdout)
    raise typer.Exit(report.exit_status)
