"""The Python interface, which the command line is built on."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from logscope.attaching import attach_sources
from logscope.errors import UsageError
from logscope.findings import Report
from logscope.knowledge import Library, builtin_library
from logscope.messages import Language, choose_language, say
from logscope.pipeline import Pipeline, flatten, time_option
from logscope.privacy.secrets import mask
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.sources import Progress, Target

if TYPE_CHECKING:
    import pandas

    from logscope.host.report import HostReport
    from logscope.knowledge.answers import Answer
    from logscope.opmatch.results import Diff
    from logscope.outputs.report import Comparison
    from logscope.tables.triage import Triage

Patterns = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
Pids = int | Iterable[int] | None
Names = str | int | Iterable[str] | None
Moment = str | datetime | None


def explain(
    *targets: Target | list[Target],
    lang: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
    patterns: Patterns = None,
    all_runs: bool = False,
    pid: Pids = None,
    since: Moment = None,
    model: str | os.PathLike[str] | None = None,
    singleop: str | os.PathLike[str] | None = None,
    why: bool = False,
    host: bool | str | os.PathLike[str] = False,
    baseline: Target | None = None,
    follow: Callable[[Report], None] | None = None,
) -> Report:
    """Diagnose files, folders, archives, digests, `-` or open binary files.

    Of a folder, take the newest run and those of the hour before it; with no target, the newest
    run in the CANN log root. `all_runs`, `pid` or `since` chooses others.
    An input that cannot be read is listed in
    `Report.inputs`; a bad argument or a broken rule file raises UsageError. `model` (ONNX) and
    `singleop` name the file that was being converted, to show the failing node or entry in it.
    `why` fills in `Report.why`. `host` is True to use this machine's facts, or a file of them.
    `baseline` is a good run's log. With `follow`, it reads on until the pipes end or a signal
    comes, and calls that with the report so far whenever it may have changed.
    """
    language = choose_language(lang)
    choice = Choice(all_runs, _pids(pid), time_option(since, language))
    library = library_for(patterns, language)
    good = None
    if baseline:
        from logscope.changes import GoodRun

        good = GoodRun(Pipeline([baseline], language, encoding, None), library, language)
    reading = Reading(library, baseline=good.errors if good else None)

    def concluded(pipeline: Pipeline) -> Report:
        report, diagnosis = pipeline.conclude(reading, choice)
        report = replace(report, why=diagnosis.why()) if why else report
        return pipeline.placed(good.with_changes(report) if good else report)

    if follow:
        from logscope.following.follower import Follower

        pipeline: Pipeline = Follower(targets, language, encoding, concluded, follow)
    else:
        pipeline = Pipeline(targets, language, encoding, progress)
    pipeline.tap = good.openings_now.tap if good else pipeline.tap
    pipeline.read(reading)
    report = concluded(pipeline)
    examined = doctor(*([] if host is True else [host]), lang=language) if host else None
    chip = examined.host.soc_version if examined else None
    report = attach_sources(report, language, model, singleop, chip=chip)
    if examined:
        from logscope.host.consulting import with_host

        report = with_host(report, examined, language)
    return report


def doctor(
    *targets: Target | list[Target],
    python: str | os.PathLike[str] | None = None,
    lang: str | None = None,
    encoding: str = "utf-8",
) -> "HostReport":
    """Check this machine; or the one that files of pasted output, or of saved facts, describe."""
    from logscope.host.examining import examine_files, examine_this_machine

    language = choose_language(lang)
    if targets and python:
        raise UsageError(say("host.python-with-files", language))
    if targets:
        return examine_files(flatten(targets), language, encoding)
    return examine_this_machine(language, os.fspath(python) if python else None)


def compare(
    expected: str | os.PathLike[str],
    actual: str | os.PathLike[str],
    *,
    inputs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    input_shape: str | None = None,
    dtype: str | None = None,
    expected_dtype: str | None = None,
    lang: str | None = None,
) -> "Comparison":
    """Compare outputs or layer dumps with saved arrays, or with an ONNX model run on `inputs`.

    `dtype` and `expected_dtype` are those of raw files, which do not say.
    """
    from logscope.outputs import comparing

    files = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    paths = [os.fspath(file) for file in files]
    options = comparing.Options(paths, input_shape, dtype, expected_dtype)
    return comparing.compare(os.fspath(expected), os.fspath(actual), options, choose_language(lang))


def diff(
    *targets: Target | list[Target],
    lang: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
    all_runs: bool = False,
    pid: Pids = None,
    since: Moment = None,
    every_call: bool = False,
) -> "Diff":
    """Say why ACL refused each single-op call. Targets and runs are as for `explain`.

    `every_call` also indexes the calls that matched, which only browsing needs.
    """
    from logscope.opmatch.results import Diff

    language = choose_language(lang)
    choice = Choice(all_runs, _pids(pid), time_option(since, language))
    reading = Reading(builtin_library(), every_call)
    report, diagnosis = Pipeline(targets, language, encoding, progress).diagnose(reading, choice)
    replay, failures = diagnosis.replay
    if report.status != "unread" and not (replay.models or failures):
        report.notices.append(say("diff.nothing-logged", language))
    return Diff(failures, report.inputs, report.notices, replay)


def events(
    *targets: Target | list[Target],
    level: str = "warning",
    module: Names = None,
    code: Names = None,
    pid: Pids = None,
    since: Moment = None,
    until: Moment = None,
    lang: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
    patterns: Patterns = None,
    merge: bool = False,
) -> "pandas.DataFrame":
    """The events at `level` or above, one a row. `attrs["inputs"]` says what could not be read.

    `merge` puts those of all files in time order.
    """
    from logscope.tables.events import hidden, make_filter, read_rows, to_frame
    from logscope.tables.merging import by_time, read_origins

    language = choose_language(lang)
    times = time_option(since, language), time_option(until, language, end=True)
    wanted = make_filter(level, _names(module), _names(code), _pids(pid), *times, language)
    pipeline = Pipeline(targets, language, encoding, progress)
    library = library_for(patterns, language)
    origins = read_origins(targets, library, language, encoding)
    rows = read_rows(pipeline.sources(), library, wanted, origins, merge)
    rows = by_time(rows) if merge else rows
    frame = to_frame(hidden(rows, mask))
    frame.attrs["inputs"] = [vars(entry) for entry in pipeline.inputs]
    return frame


def triage(
    *paths: Target | list[Target],
    lang: str | None = None,
    encoding: str = "utf-8",
    patterns: Patterns = None,
) -> "Triage":
    """Diagnose each path as `explain` would, and group the failed ones by cause."""
    from logscope.tables.triage import group_runs

    language = choose_language(lang)
    library = library_for(patterns, language)

    def diagnose(path: Target) -> tuple[str, Report]:
        pipeline = Pipeline([path], language, encoding, None)
        name = os.fspath(path) if isinstance(path, str | os.PathLike) else "-"
        return name, pipeline.diagnose(Reading(library), Choice())[0]

    return group_runs(map(diagnose, dict.fromkeys(flatten(paths))))


def lookup(
    code: str | int, lang: str | None = None, cann: str | None = None, patterns: Patterns = None
) -> "list[Answer]":
    """Each meaning of an error code, a symbol or a rule id; none if it is unknown."""
    from logscope.knowledge.lookup import Lookup

    language = choose_language(lang)
    toolkit = cann or os.environ.get("ASCEND_HOME_PATH")
    return Lookup(library_for(patterns, language), toolkit, language).find(str(code))


def library_for(patterns: Patterns, language: Language) -> Library:
    if not patterns:
        return builtin_library()
    from logscope.knowledge.user_rules import library_with

    places = [patterns] if isinstance(patterns, str | os.PathLike) else patterns
    return library_with(places, language)


def _pids(pid: Pids) -> list[int]:
    return [pid] if isinstance(pid, int) else list(pid or ())


def _names(names: Names) -> list[str]:
    return [str(names)] if isinstance(names, str | int) else list(map(str, names or ()))
