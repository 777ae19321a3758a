"""`logscope run`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from logscope.cli import options
from logscope.cli.output import Presentation, prepare, show, show_notices
from logscope.errors import UsageError
from logscope.messages import Language, choose_language, say

if TYPE_CHECKING:
    from logscope.running.supervisor import Outcome

# What follows the command's name is the command's, with or without `--`.
SETTINGS = {"allow_interspersed_args": False}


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
    with _contained(language):
        language = choose_language(lang)
    environment = command_environment(debug)
    supervisor = None
    with _contained(language):
        from logscope.running.supervisor import Supervisor

        supervisor = Supervisor(command, environment)
    if not supervisor:
        become(command, environment)
    outcome = supervisor.run()
    presentation = Presentation(language, output, report_file, redact, verbose, encoding)
    with _contained(language):
        _report(outcome, presentation, patterns)
    # An ordinary exit has its own status for a stream that cannot be flushed.
    os._exit(outcome.status)


def _report(outcome: "Outcome", presentation: Presentation, patterns: list[str] | None) -> None:
    language = presentation.language
    for outlet in outcome.outlets:
        if outlet.error:
            _tell(say("run.output-lost", language, reason=outlet.error.strerror), language)
    quiet = not outcome.status or outcome.lost_its_reader
    if quiet and not presentation.file:
        return
    from logscope.running.console import open_console
    from logscope.running.reporting import report_failure, report_success

    try:
        # -o replaces a file, which must not be one that the command's output went to.
        prepare(presentation, ["/dev/stdout", "/dev/stderr", *_files_among(outcome.command)])
    except UsageError as error:
        _tell(str(error), language)
        presentation = presentation._replace(path=None)
        if quiet:
            return
    if outcome.status:
        report = report_failure(outcome, language, presentation.encoding, patterns)
    else:
        report = report_success(outcome)
    targets = prepare(presentation, [open_console(outcome.console)])
    with open(os.devnull, "w") as nowhere, redirect_stderr(nowhere if quiet else sys.stderr):
        with suppress(OSError):  # the command's last line may be unfinished
            print(file=sys.stderr, flush=True)
        show(report, presentation, targets, stderr=True)


def _files_among(command: list[str]) -> list[str]:
    values = (*command, *(word.partition("=")[2] for word in command))
    return [value for value in values if os.path.isfile(value)]


@contextmanager
def _contained(language: Language) -> Iterator[None]:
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
