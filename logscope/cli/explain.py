"""`logscope explain`."""

from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.output import Presentation, finish, prepare, progress_bar
from logscope.errors import UsageError
from logscope.messages import choose_language, say
from logscope.saving import refuse_overwrite

Tee = Annotated[bool, typer.Option("--tee", help=options.help_for("run.help-tee"))]
Why = Annotated[bool, typer.Option("--why", help=options.help_for("help.why"))]
Host = Annotated[bool, typer.Option("--host", help=options.help_for("help.host"))]
Context = Annotated[
    int | None,
    typer.Option("--context", "-C", metavar="N", min=0, max=1000, help=options.help_for("context")),
]
Baseline = Annotated[
    str | None, typer.Option(metavar="PATH", help=options.help_for("baseline.help"))
]
Model = Annotated[str | None, typer.Option(metavar="FILE", help=options.help_for("run.help-model"))]
Singleop = Annotated[
    str | None, typer.Option(metavar="FILE", help=options.help_for("run.help-singleop"))
]


def explain(
    context: typer.Context,
    paths: options.Paths = None,
    latest: options.Latest = False,
    why: Why = False,
    lines_around: Context = None,
    follow: options.Follow = False,
    baseline: Baseline = None,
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
    if tee and follow:
        raise UsageError(say("follow.not-with", choose_language(lang), option="--tee"))
    if tee:
        from logscope.running.tee import passing_through

        piped = context.with_resource(passing_through(latest or paths not in (None, [], ["-"])))
    language = choose_language(lang)
    presentation = Presentation(
        language, output, report_file, redact, verbose, encoding, lines_around
    )
    if report_file:
        refuse_overwrite(report_file, filter(None, (model, singleop, host_file)), language)
    if baseline:
        prepare(presentation, [baseline], endless=True)
    named = piped or options.targets(paths, latest, language)
    targets = prepare(presentation, named, patterns, endless=follow)
    live = None
    if follow:
        from logscope.cli.live import Live

        live = Live(presentation, targets)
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
            baseline=baseline,
            follow=live.tell if live else None,
        )
    if not (targets or host or host_file) and report.errors:  # the log root is this machine's own
        from logscope.host.consulting import calls_for_host, with_host

        if calls_for_host(report):
            report = with_host(report, api.doctor(lang=language), language)
    if live:
        live.finish(report)
    finish(report, presentation, targets, stderr=tee)
