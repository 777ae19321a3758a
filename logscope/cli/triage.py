"""`logscope triage`."""

from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.delivery import deliver
from logscope.cli.output import Presentation, prepare, show_notices
from logscope.messages import choose_language
from logscope.render.json_report import to_json
from logscope.render.terminal import as_text, terminal_width


def triage(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help=options.help_for("runs"))],
    output: options.TextOrJson = options.Simple.text,
    file: options.ReportFile = None,
    redact: options.Redact = False,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
    patterns: options.Patterns = None,
    verbose: options.Verbose = False,
) -> None:
    from logscope.render.groups import group_rows

    language = choose_language(lang)
    presentation = Presentation(language, path=file, redact=redact)
    targets = prepare(presentation, paths, patterns)
    result = api.triage(targets, lang=language, encoding=encoding, patterns=patterns)
    result = presentation.hidden(result)
    show_notices(result.inputs, [], language, verbose)
    if output is options.Simple.json or presentation.chosen_format is options.Format.json:
        deliver([to_json(result.to_dict()).decode()], presentation)
    else:
        deliver([as_text(group_rows(result, language, terminal_width(), verbose))], presentation)
    raise typer.Exit(result.exit_status)
