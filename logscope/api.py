"""The Python interface, which the command line is built on."""

from logscope.diagnose import Diagnosis
from logscope.errors import UsageError
from logscope.findings import Evidence, Finding, Input, Report
from logscope.knowledge import builtin_library
from logscope.language import choose_language, say
from logscope.sources import Opener, Progress, Target, log_root

__all__ = ["Evidence", "Finding", "Input", "Report", "UsageError", "explain"]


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
    language = choose_language(lang)
    given = [
        one for target in targets for one in (target if isinstance(target, list) else [target])
    ]
    root = None if targets else str(log_root())
    opener = Opener(language, encoding, progress)
    diagnosis = Diagnosis(builtin_library(), language)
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
