"""`logscope singleop`."""

from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.check import InputShape, OutputFile
from logscope.cli.options import help_for
from logscope.cli.output import progress_bar, show_notices
from logscope.errors import UsageError
from logscope.messages import choose_language, say


def singleop(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help=help_for("singleop.help-model"))
    ] = None,
    op: Annotated[
        str | None, typer.Option("--op", metavar="TYPE", help=help_for("singleop.help-op"))
    ] = None,
    nodes: Annotated[
        list[str] | None,
        typer.Option("--node", metavar="NAME", help=help_for("singleop.help-node")),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help=help_for("singleop.help-all"))] = False,
    input_shape: InputShape = None,
    log: Annotated[
        str | None, typer.Option("--from-log", metavar="PATH", help=help_for("singleop.help-log"))
    ] = None,
    target: OutputFile = None,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    from logscope.saving import is_stdout, refuse_overwrite, saving

    language = choose_language(lang)
    ways = [op, log, nodes, every]
    if sum(map(bool, ways)) != 1 or bool(model) != bool(nodes or every):
        raise UsageError(say("singleop.usage", language))
    if input_shape and not model:
        raise UsageError(say("singleop.models-only", language, option="--input-shape"))
    inputs = [path for path in (model, log) if path]
    if target:
        refuse_overwrite(target, inputs, language)
    if model:
        from logscope.singleop.from_model import describe_nodes

        written = describe_nodes(model, nodes, input_shape, language)
    elif log:
        from logscope.singleop.from_log import describe_refused_calls

        with progress_bar(language) as progress:
            diff = api.diff(log, lang=language, encoding=encoding, progress=progress)
        written = describe_refused_calls(diff, log, language)
    else:
        from logscope.singleop.skeleton import describe_op

        written = describe_op(op or "", language)

    notices = list(written.notices)
    if written.entries:
        with saving(target or "-", [*inputs, *written.sources], language) as file:
            file.write(written.text.encode())
        if target and not is_stdout(target):
            notices.append(say("singleop.saved", language, path=target))
    show_notices([], notices, language, verbose=False)
    raise typer.Exit(0 if written.entries else 1)
