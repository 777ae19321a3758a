"""`logscope explain`."""

from logscope import api
from logscope.cli import options
from logscope.cli.output import Presentation, finish, prepare, progress_bar
from logscope.language import choose_language


def explain(
    paths: options.Paths = None,
    latest: options.Latest = False,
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
    language = choose_language(lang)
    presentation = Presentation(language, output, report_file, redact, verbose, encoding)
    targets = prepare(presentation, options.targets(paths, latest, language))
    with progress_bar(language) as progress:
        report = api.explain(
            *targets,
            lang=language,
            encoding=encoding,
            progress=progress,
            all_runs=all_runs,
            pid=pid,
            since=since,
            patterns=patterns,
        )
    finish(report, presentation, targets)
