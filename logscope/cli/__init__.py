"""The command line: options in, a rendered report and an exit status out."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from logscope import __version__
from logscope.cli.arguments import in_usual_order
from logscope.cli.options import help_for
from logscope.cli.output import stop
from logscope.errors import UsageError
from logscope.exiting import end_like
from logscope.messages import choose_language, say

# Each is a function in the module of its name, here with its phrase for --help.
_COMMANDS = {
    **{name: name for name in ("explain", "diff", "code", "events", "triage")},
    "view": "view.help",
    "run": "run.help",
    "doctor": "host.help",
    "check": "singleop.help-check",
    "singleop": "singleop.help-singleop",
    "compare": "compare.help",
    "completion": "completion",
}


def build_app(arguments: list[str]) -> typer.Typer:
    """Only the command that was named, since building them all slows every start."""
    app = typer.Typer(
        help=help_for("logscope"),
        callback=_global_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in _COMMANDS.keys() & arguments[:1] or _COMMANDS:
        module = import_module(f"{__name__}.{name}")
        settings = getattr(module, "SETTINGS", None)
        app.command(help=help_for(_COMMANDS[name]), context_settings=settings)(vars(module)[name])
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"logscope {__version__}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help=help_for("version"))
    ] = False,
) -> None:
    pass


def main() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # the shell closed it
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    # CI cancels a job with SIGTERM, which by default would leave a half-written file behind.
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    arguments = in_usual_order(sys.argv[1:], _COMMANDS)
    if arguments[:1] == ["explain"] and any(word.startswith("--host") for word in arguments):
        from logscope.cli.host_option import with_host_file

        arguments = with_host_file(arguments)
    try:
        build_app(arguments)(arguments, prog_name="logscope")
    except SystemExit as leaving:  # typer turns Ctrl-C into a status
        if (status := leaving.code) in (128 + signal.SIGINT, 128 + signal.SIGTERM):
            end_like(int(status), int(status) - 128)
        raise
    except UsageError as error:
        stop(str(error))
    except Exception as error:
        stop(say("crash", choose_language(), reason=repr(error)))
