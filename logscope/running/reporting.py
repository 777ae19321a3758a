"""The report on a command that has ended."""

from dataclasses import replace

from logscope import api
from logscope.errors import UsageError
from logscope.findings import Input, Report, Status
from logscope.messages import Language, say
from logscope.running.atc import with_atc_sources
from logscope.running.console import CONSOLE, last_lines, open_console
from logscope.running.ending import signal_name, with_ending
from logscope.running.ownlogs import own_logs
from logscope.running.supervisor import Outcome


class Succeeded(Report):
    """The command's own status decides, even if it printed nothing."""

    @property
    def status(self) -> Status:
        return "ok"


def report_success(outcome: Outcome) -> Report:
    return Succeeded([], [Input(CONSOLE, outcome.console.size)])


def report_failure(
    outcome: Outcome, language: Language, encoding: str, patterns: api.Patterns
) -> Report:
    """Always a failed report: at the least, it says how the command ended."""
    report, notices = Report([], [Input(CONSOLE, outcome.console.size)]), []
    try:
        logs = own_logs(outcome.process_tree, outcome.console)
        notices += _about(outcome, len(logs), language)
        try:
            report = _explain(outcome, logs, language, encoding, patterns)
        except UsageError as error:
            notices.append(say("run.defaults-used", language, reason=error))
            report = _explain(outcome, logs, language, "utf-8", None)
        report = with_atc_sources(report, outcome.command, language)
    except Exception as error:
        outcome.own_errors.append(error)
    notices += [say("crash", language, reason=repr(error)) for error in outcome.own_errors]
    quoted = last_lines(outcome.console, encoding)
    findings = with_ending(report.findings, outcome, quoted, language)
    return replace(report, findings=findings, notices=[*notices, *report.notices])


def _explain(
    outcome: Outcome, logs: list[str], language: Language, encoding: str, patterns: api.Patterns
) -> Report:
    console = open_console(outcome.console)
    report = api.explain(console, *logs, lang=language, encoding=encoding, patterns=patterns)
    # A silent command is no mistake, and needs no advice about pipes.
    notices = [notice for notice in report.notices if notice != say("no-text", language)]
    inputs = [Input(CONSOLE, outcome.console.size), *report.inputs[1:]]
    return replace(report, inputs=inputs, notices=notices)


def _about(outcome: Outcome, logs: int, language: Language) -> list[str]:
    if outcome.start_error:
        return []
    if outcome.signal:
        ended = say("run.signalled", language, signal=signal_name(outcome.signal))
    else:
        ended = say("run.exited", language, status=outcome.status)
    notices = [say("run.read-logs" if logs else "run.read-no-logs", language, ended=ended, n=logs)]
    if gap := outcome.console.gap:
        notices.append(say("run.gap", language, first=gap[0], last=gap[-1]))
    return notices
