"""`logscope explain`."""

from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.output import Presentation, finish, prepare, progress_bar
from logscope.messages import choose_language
from logscope.saving import refuse_overwrite

Tee = Annotated[bool, typer.Option("--tee", help=options.help_for("run.help-tee"))]
Why = Annotated[bool, typer.Option("--why", help=options.help_for("help.why"))]
Host = Annotated[bool, typer.Option("--host", help=options.help_for("help.host"))]
Model = Annotated[str | None, typer.Option(metavar="FILE", help=options.help_for("run.help-model"))]
Singleop = Annotated[
    str | None, typer.Option(metavar="FILE", help=options.help_for("run.help-singleop"))
]


def explain(
    context: typer.Context,
    paths: options.Paths = None,
    latest: options.Latest = False,
    why: Why = False,
    host: Host = False,
    host_file: Annotated[str | None, typer.Option(hidden=True)] = None,
    tee: Tee = False,
    model: Model = None,
    singleop: Singleop = None,
    output: options.ReportFormat = None,
    report_file: options.ReportFile = None,
    redact: options.Redact = False,
    all_runs: options.AllRuns = False,
    pid: options.Pid = None,
    since: options.Since = None,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
    patterns: options.Patterns = None,
    verbose: options.Verbose = False,
) -> None:
    piped = None
    if tee:
        from logscope.running.tee import passing_through

        piped = context.with_resource(passing_through(latest or paths not in (None, [], ["-"])))
    language = choose_language(lang)
    presentation = Presentation(language, output, report_file, redact, verbose, encoding)
    if report_file:
        refuse_overwrite(report_file, filter(None, (model, singleop, host_file)), language)
    targets = prepare(presentation, piped or options.targets(paths, latest, language), patterns)
    with progress_bar(language) as progress:
        report = api.explain(
            *targets,
            lang=language,
            encoding=encoding,
            all_runs=all_runs,
            pid=pid,
            since=since,
            progress=None if tee else progress,
            patterns=patterns,
            model=model,
            singleop=singleop,
            why=why,
            host=host_file or host,
        )
    if not (targets or host or host_file) and report.errors:  # the log root is this machine's own
        from logscope.host.consulting import calls_for_host, with_host

        if calls_for_host(report):
            report = with_host(report, api.doctor(lang=language), language)
    finish(report, presentation, targets, stderr=tee)
