"""The command line: options in, a rendered report and an exit status out.

Every start imports each command's module, so those import what they need inside the command.
"""

import io
import os
import signal
import sys
from typing import Annotated

import typer

from logscope import __version__
from logscope.cli import check, code, diff, events, explain, run, singleop, triage
from logscope.cli.options import help_for
from logscope.cli.output import stop
from logscope.errors import UsageError
from logscope.language import choose_language, say

app = typer.Typer(
    help=help_for("logscope"),
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(help=help_for("explain"))(explain.explain)
app.command(help=help_for("diff"))(diff.diff)
app.command(help=help_for("code"), context_settings={"ignore_unknown_options": True})(code.code)
app.command(help=help_for("events"))(events.events)
app.command(help=help_for("triage"))(triage.triage)
app.command(help=help_for("run.help"), context_settings=run.SETTINGS)(run.run)
app.command(help=help_for("singleop.help-check"))(check.check)
app.command(help=help_for("singleop.help-singleop"))(singleop.singleop)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"logscope {__version__}")
        raise typer.Exit


@app.callback()
def global_options(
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
    try:
        app(prog_name="logscope")
    except UsageError as error:
        stop(str(error))
    except Exception as error:
        stop(say("crash", choose_language(), reason=repr(error)))
