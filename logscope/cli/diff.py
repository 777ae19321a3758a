"""`logscope diff`."""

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
from logscope.tui import has_keyboard, take_keyboard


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
    browsing = output is options.Simple.text and not plain and has_keyboard()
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
                from logscope.tui.diff import DiffApp

                take_keyboard()
                DiffApp(result, language).run()
                draw(comparison.on_leaving(result, language, terminal_width()))
            else:
                draw(comparison.plain(result, language, terminal_width(), verbose))
        show_notices(result.inputs, result.notices, language, verbose)
    raise typer.Exit(result.exit_status)
