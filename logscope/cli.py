"""The command line: options in, a rendered report and an exit status out."""

import io
import os
import sys
from contextlib import closing
from enum import Enum
from functools import partial
from typing import Annotated, NoReturn

import typer

from logscope import __version__, api
from logscope.errors import UsageError
from logscope.findings import Report
from logscope.language import Language, choose_language, say
from logscope.render.diagnostic import Diagnostic
from logscope.render.json_report import to_json
from logscope.render.layout import printable
from logscope.render.terminal import ProgressBar, terminal_width, write
from logscope.sources import stdin_has_input

_say = partial(say, language=choose_language())

app = typer.Typer(
    help=_say("help"),
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Format(str, Enum):
    text = "text"
    json = "json"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"logscope {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help=_say("help-version"))
    ] = False,
) -> None:
    pass


@app.command(help=_say("help-explain"))
def explain(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help=_say("help-paths"))
    ] = None,
    latest: Annotated[bool, typer.Option("--latest", help=_say("help-latest"))] = False,
    output: Annotated[Format, typer.Option("--format", help=_say("help-format"))] = Format.text,
    lang: Annotated[str | None, typer.Option(metavar="en|zh", help=_say("help-lang"))] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help=_say("help-encoding"))] = "utf-8",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help=_say("help-verbose"))] = False,
) -> None:
    language = choose_language(lang)
    if latest and paths:
        raise UsageError(say("latest-with-paths", language))
    paths = paths or (["-"] if not latest and stdin_has_input() else [])
    with closing(ProgressBar(say("reading", language))) as bar:
        progress = bar if sys.stderr.isatty() else None
        report = api.explain(*paths, lang=language, encoding=encoding, progress=progress)
    try:
        _show(report, output, language, verbose)
    except OSError as error:
        # Python would try the unwritten rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # `| head` has seen enough
            _stop(say("cannot-write", language, reason=error.strerror))
    raise typer.Exit(report.exit_status)


def _show(report: Report, output: Format, language: Language, verbose: bool) -> None:
    diagnostic = Diagnostic(language, terminal_width(), verbose)
    write(diagnostic.notices(report), sys.stderr)
    if output is Format.json:
        sys.stdout.buffer.write(to_json(report))
        sys.stdout.flush()
    else:
        write(diagnostic.result(report), sys.stdout)


def _stop(message: str) -> NoReturn:
    print(f"logscope: {printable(message)}", file=sys.stderr)
    sys.exit(2)


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="logscope")
    except UsageError as error:
        _stop(str(error))
    except Exception as error:
        _stop(_say("crash", reason=repr(error)))
