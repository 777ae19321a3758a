"""The Python interface, which the command line is built on."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from logscope.diagnose import Diagnosis
from logscope.errors import UsageError
from logscope.findings import Evidence, Finding, Input, Report
from logscope.knowledge import Library, builtin_library
from logscope.language import Language, choose_language, say
from logscope.sources import Opener, Progress, Target, log_root

if TYPE_CHECKING:
    from logscope.knowledge.answers import Answer
    from logscope.opmatch.results import Diff

__all__ = ["Evidence", "Finding", "Input", "Report", "UsageError", "diff", "explain", "lookup"]

Patterns = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None


def explain(
    *targets: Target | list[Target],
    lang: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
    patterns: Patterns = None,
) -> Report:
    """Diagnose files, folders, archives, `-` or open binary files.

    With no target, diagnose the newest run under the CANN log root. An input that cannot be
    read is listed in `Report.inputs`; an unknown language or encoding, or a broken rule file
    in `patterns`, raises UsageError.
    """
    language = choose_language(lang)
    diagnosis = Diagnosis(library_for(patterns, language), language)
    return _diagnose(diagnosis, targets, language, encoding, progress)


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

    return library_with(
        [patterns] if isinstance(patterns, str | os.PathLike) else patterns, language
    )


def diff(
    *targets: Target | list[Target],
    lang: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
    every_call: bool = False,
) -> "Diff":
    """Say why ACL refused each single-op call. Targets are as for `explain`.

    `every_call` also indexes the calls that matched, which only browsing needs.
    """
    from logscope.opmatch.results import Diff

    language = choose_language(lang)
    diagnosis = Diagnosis(builtin_library(), language, every_call)
    report = _diagnose(diagnosis, targets, language, encoding, progress)
    replay, failures = diagnosis.replay
    if report.status != "unread" and not (replay.models or failures):
        report.notices.append(say("diff.nothing-logged", language))
    return Diff(failures, report.inputs, report.notices, replay)


def _diagnose(
    diagnosis: Diagnosis,
    targets: tuple[Target | list[Target], ...],
    language: Language,
    encoding: str,
    progress: Progress | None,
) -> Report:
    given = [
        one for target in targets for one in (target if isinstance(target, list) else [target])
    ]
    root = None if targets else str(log_root())
    opener = Opener(language, encoding, progress)
    for source in opener.sources([root] if root else given):
        diagnosis.read(source)
    findings = diagnosis.conclude(newest_under=root)

    notices = diagnosis.notices
    if not any(entry.bytes for entry in opener.inputs):
        if root:
            notices.append(say("no-log-root", language, root=root))
        elif not any(entry.unread for entry in opener.inputs):
            notices.append(say("no-text", language))
    # One replaced character is just a record that CANN cut short.
    if any(line.text.count("\ufffd") > 1 for finding in findings for line in finding.evidence):
        notices.append(say("not-utf8", language))
    inputs = [entry for entry in opener.inputs if entry.file not in diagnosis.left_out]
    return Report(findings, inputs, notices)
