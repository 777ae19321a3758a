"""`logscope run`."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logscope.cli import options
from logscope.cli.output import Presentation, prepare, show, show_notices
from logscope.errors import UsageError
from logscope.exiting import end_like
from logscope.messages import Language, choose_language, say
from logscope.sources import log_roots

if TYPE_CHECKING:
    from logscope.running.supervisor import Outcome
    from logscope.running.watching import ConsoleReader

# What follows the command's name is the command's, with or without `--`.
SETTINGS = {"allow_interspersed_args": False}
_OUTPUT_LOST = 2


def run(
    command: Annotated[
        list[str], typer.Argument(metavar="CMD...", help=options.help_for("run.help-command"))
    ],
    debug: Annotated[
        bool, typer.Option("--debug", help=options.help_for("run.help-debug"))
    ] = False,
    output: options.ReportFormat = None,
    report_file: options.ReportFile = None,
    redact: options.Redact = False,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
    patterns: options.Patterns = None,
    verbose: options.Verbose = False,
) -> None:
    from logscope.running.launch import become, command_environment

    language = choose_language()
    with _reporting_own_errors(language):
        language = choose_language(lang)
    environment = command_environment(debug)
    supervisor = None
    with _reporting_own_errors(language):
        from logscope.running.spool import Spool
        from logscope.running.supervisor import Supervisor
        from logscope.running.watching import ConsoleReader

        reader = ConsoleReader(console := Spool(), language, encoding, patterns)
        supervisor = Supervisor(command, environment, console)
    if not supervisor:
        become(command, environment)
    outcome = supervisor.run()
    presentation = Presentation(language, output, report_file, redact, verbose, encoding)
    with _reporting_own_errors(language):
        _report(outcome, reader, presentation, patterns)
    # Run directly, the command would have failed on that write, so it must not succeed here.
    lost = any(outlet.error for outlet in outcome.outlets)
    # Not sys.exit, which changes the status if a stream cannot be flushed.
    end_like(outcome.status or _OUTPUT_LOST * lost, outcome.signal)


def _report(
    outcome: "Outcome",
    reader: "ConsoleReader",
    presentation: Presentation,
    patterns: list[str] | None,
) -> None:
    language = presentation.language
    for outlet in outcome.outlets:
        if outlet.error:
            _tell(say("run.output-lost", language, reason=outlet.error.strerror), language)
    quiet = not outcome.status or outcome.lost_its_reader
    if quiet and not presentation.path:
        return
    from logscope.running.console import as_console
    from logscope.running.reporting import report_failure, report_success

    try:
        prepare(
            presentation,
            ["-", *_files_among(outcome.command), *_logs_among(presentation)],
            patterns,
        )
    except UsageError as error:
        _tell(str(error), language)
        presentation = presentation._replace(path=None)
        if quiet:
            return
    if outcome.status:
        report = report_failure(outcome, reader, language)
    else:
        report = report_success(outcome)
    targets = prepare(presentation, [as_console(outcome.console.chunks())])
    with open(os.devnull, "w") as nowhere, redirect_stderr(nowhere if quiet else sys.stderr):
        with suppress(OSError):  # the command's last line may be unfinished
            print(file=sys.stderr, flush=True)
        show(report, presentation, targets, stderr=True)


def _files_among(command: list[str]) -> list[str]:
    words = (word for part in command for word in re.split(r"""[\s=;|&<>()"']+""", part))
    return [
        value
        for value in (*command, *(word.partition("=")[2] for word in command), *words)
        if os.path.isfile(value)
    ]


def _logs_among(presentation: Presentation) -> list[str]:
    path = Path(presentation.file or "/").resolve()
    within = path.suffix == ".log" and any(root.resolve() in path.parents for root in log_roots())
    return [str(path)] if within else []


@contextmanager
def _reporting_own_errors(language: Language) -> Iterator[None]:
    """Our own failure is told, and changes nothing for the command."""
    try:
        yield
    except UsageError as error:
        _tell(str(error), language)
    except Exception as error:
        _tell(say("crash", language, reason=repr(error)), language)


def _tell(notice: str, language: Language) -> None:
    with suppress(Exception):  # stderr may be closed or full too
        show_notices([], [notice], language, verbose=False)
