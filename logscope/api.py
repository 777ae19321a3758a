"""The Python interface, which the command line is built on."""

from typing import TYPE_CHECKING

from logscope.diagnose import Diagnosis
from logscope.errors import UsageError
from logscope.findings import Evidence, Finding, Input, Report
from logscope.knowledge import builtin_library
from logscope.language import Language, choose_language, say
from logscope.sources import Opener, Progress, Target, log_root

if TYPE_CHECKING:
    from logscope.opmatch.results import Diff

__all__ = ["Evidence", "Finding", "Input", "Report", "UsageError", "diff", "explain"]


def explain(
    *targets: Target | list[Target],
    lang: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
) -> Report:
    """Diagnose files, folders, archives, `-` or open binary files.

    With no target, diagnose the newest run under the CANN log root. An input that cannot be
    read is listed in `Report.inputs`; only an unknown language or encoding raises UsageError.
    """
    return _diagnose(targets, choose_language(lang), encoding, progress)[0]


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
    report, diagnosis = _diagnose(targets, language, encoding, progress, every_call)
    replay, failures = diagnosis.replay
    if report.status != "unread" and not (replay.models or failures):
        report.notices.append(say("diff.nothing-logged", language))
    return Diff(failures, report.inputs, report.notices, replay)


def _diagnose(
    targets: tuple[Target | list[Target], ...],
    language: Language,
    encoding: str,
    progress: Progress | None,
    every_call: bool = False,
) -> tuple[Report, Diagnosis]:
    given = [
        one for target in targets for one in (target if isinstance(target, list) else [target])
    ]
    root = None if targets else str(log_root())
    opener = Opener(language, encoding, progress)
    diagnosis = Diagnosis(builtin_library(), language, every_call)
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
    return Report(findings, inputs, notices), diagnosis
