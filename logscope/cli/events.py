"""`logscope events`."""

from enum import Enum
from itertools import chain, islice
from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.delivery import deliver
from logscope.cli.options import help_for
from logscope.cli.output import Presentation, prepare, show_notices
from logscope.errors import UsageError
from logscope.findings import EXIT_STATUSES, status_of
from logscope.messages import choose_language, say
from logscope.pipeline import Pipeline, time_option
from logscope.reading import Reading


class Shape(str, Enum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    digest = "digest"


def events(
    paths: options.Paths = None,
    latest: options.Latest = False,
    level: Annotated[
        str | None, typer.Option(metavar="error|warning|info", help=help_for("level"))
    ] = None,
    module: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=help_for("module"))
    ] = None,
    code: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help=help_for("with-code"))
    ] = None,
    pid: Annotated[list[int] | None, typer.Option(metavar="N", help=help_for("with-pid"))] = None,
    since: options.Since = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help=help_for("until"))] = None,
    merge: Annotated[bool, typer.Option("--merge", help=help_for("merge"))] = False,
    output: Annotated[Shape | None, typer.Option("--format", help=help_for("shape"))] = None,
    file: options.ReportFile = None,
    redact: options.Redact = False,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
    patterns: options.Patterns = None,
) -> None:
    from logscope.render import rows
    from logscope.tables.digests import make_digest
    from logscope.tables.events import hidden, make_filter, read_rows
    from logscope.tables.merging import by_time, moved_clocks, read_origins

    language = choose_language(lang)
    presentation = Presentation(language, path=file, redact=redact)
    narrowed = any((level, module, code, pid, since, until, redact, merge))
    shape = _shape(output, presentation.file, narrowed)
    if shape is Shape.digest and narrowed:
        raise UsageError(say("tables.digest-is-whole", language))
    times = time_option(since, language), time_option(until, language, end=True)
    wanted = make_filter(level or "warning", module or [], code or [], pid or [], *times, language)
    targets = prepare(presentation, options.targets(paths, latest, language), patterns)
    pipeline, hide = Pipeline(targets, language, encoding, None), presentation.hider()
    library = api.library_for(patterns, language)
    notices: list[str] = []
    if shape is Shape.digest:
        reading = pipeline.read(Reading(library, keep=True))
        lines = rows.as_json_lines(make_digest(reading, pipeline.inputs, language))
    else:
        origins = read_origins(targets, library, language, encoding)
        found = read_rows(pipeline.sources(), library, wanted, origins, merge)
        if merge:
            found = by_time(found)
            notices += filter(None, [hide(moved_clocks(origins.values(), language))])
        found = chain(list(islice(found, 1)), found)  # list the folders before a file is made there
        lines = (
            rows.merged_table if merge and shape is Shape.table else rows.WRITERS[shape.value]
        )(hidden(found, hide))
    # Excel reads a CSV file with no BOM as GBK.
    bom = ["\ufeff"] if shape is Shape.csv and presentation.file else []
    deliver(chain(bom, lines), presentation)
    show_notices(pipeline.inputs, pipeline.notices() + notices, language, verbose=False)
    raise typer.Exit(EXIT_STATUSES[status_of(False, pipeline.inputs)])


def _shape(asked: Shape | None, file: str | None, narrowed: bool) -> Shape:
    """A whole JSON Lines file is a digest, so that `explain` can read it."""
    extension = (file or "").rpartition(".")[2].lower()
    shape = asked or {"jsonl": Shape.jsonl, "csv": Shape.csv}.get(extension, Shape.table)
    return Shape.digest if shape is Shape.jsonl and file and not narrowed else shape
