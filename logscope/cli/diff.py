"""`logscope diff`."""

import os
import sys
from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.output import progress_bar, show_notices, writing
from logscope.messages import choose_language
from logscope.privacy.secrets import masked
from logscope.render.json_report import to_json
from logscope.render.terminal import draw, terminal_width


def diff(
    paths: options.Paths = None,
    latest: options.Latest = False,
    all_runs: options.AllRuns = False,
    pid: options.Pid = None,
    since: options.Since = None,
    plain: Annotated[bool, typer.Option("--plain", help=options.help_for("plain"))] = False,
    output: options.TextOrJson = options.Simple.text,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
    verbose: options.Verbose = False,
) -> None:
    language = choose_language(lang)
    targets = options.targets(paths, latest, language)
    browsing = output is options.Simple.text and not plain and _has_keyboard()
    with progress_bar(language) as progress:
        result = api.diff(
            *targets,
            lang=language,
            encoding=encoding,
            progress=progress,
            all_runs=all_runs,
            pid=pid,
            since=since,
            every_call=browsing,
        )
    with writing(language):
        if output is options.Simple.json:
            sys.stdout.buffer.write(to_json(masked(result.to_dict())))
        else:
            from logscope.render import comparison

            if browsing and (result.replay.models or result.replay.gathered.calls):
                from logscope.tui import browse

                browse(result, language)
                draw([comparison.wrapped("", comparison.summary(result, language), 200)])
            else:
                draw(comparison.plain(result, language, terminal_width(), verbose))
        show_notices(result.inputs, result.notices, language, verbose)
    raise typer.Exit(result.exit_status)


def _has_keyboard() -> bool:
    """The log may come through a pipe, so keys are read from the terminal itself."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        return False
    try:
        return os.tcgetpgrp(sys.stdout.fileno()) == os.getpgrp()
    except OSError:  # no controlling terminal
        return False
