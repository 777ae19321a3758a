"""The report on a command that has ended."""

import os
import re
from dataclasses import replace

from logscope.findings import Input, Report, Status
from logscope.host.consulting import calls_for_host, with_host
from logscope.messages import Language, say
from logscope.pipeline import Pipeline
from logscope.ranks.runs import Choice
from logscope.running.atc import with_atc_sources
from logscope.running.console import CONSOLE, last_lines
from logscope.running.ending import signal_name, with_ending
from logscope.running.ownlogs import own_logs
from logscope.running.supervisor import Outcome
from logscope.running.watching import ConsoleReader

_RUN_ELSEWHERE = {
    *("ssh", "pdsh", "srun", "sbatch", "mpirun", "kubectl", "ray"),
    *("docker", "podman", "nerdctl", "singularity", "apptainer"),
}


class Succeeded(Report):
    """The command's own status decides, even if it printed nothing."""

    @property
    def status(self) -> Status:
        return "ok"


def report_success(outcome: Outcome) -> Report:
    return Succeeded([], [Input(CONSOLE, outcome.console.size)])


def report_failure(outcome: Outcome, reader: ConsoleReader, language: Language) -> Report:
    """Always a failed report: at the least, it says how the command ended."""
    report, notices = Report([], [Input(CONSOLE, outcome.console.size)]), []
    try:
        reading = reader.reading()
        pids = {pid for one in reading.candidates_in([CONSOLE]) if (pid := one.writer[2])}
        logs = own_logs(outcome.command, outcome.process_tree, outcome.console, pids)
        notices += [*_about(outcome, len(logs), language), *reader.notices]
        found, _ = Pipeline([list(logs)], language, reader.encoding, None).diagnose(
            reading, Choice()
        )
        # A silent command is no mistake, and needs no advice about pipes.
        notices += [notice for notice in found.notices if notice != say("no-text", language)]
        report = replace(found, inputs=[*report.inputs, *found.inputs], notices=[])
        report = with_atc_sources(report, outcome.command, language)
        report = _with_this_machine(report, outcome, language)
    except Exception as error:
        outcome.own_errors.append(error)
    notices += [say("crash", language, reason=repr(error)) for error in outcome.own_errors]
    quoted = last_lines(outcome.console, reader.encoding)
    findings = with_ending(report.findings, outcome, quoted, language)
    return replace(report, findings=findings, notices=[*notices, *report.notices])


def _with_this_machine(report: Report, outcome: Outcome, language: Language) -> Report:
    command, descendants = outcome.command, outcome.process_tree
    programs = {os.path.basename(word) for part in command for word in part.split()}
    if not calls_for_host(report) or (programs | descendants.programs) & _RUN_ELSEWHERE:
        return report
    from logscope.host.examining import examine_this_machine

    os.environ.update(descendants.cann_environment)  # its script may have sourced set_env.sh
    is_python = re.fullmatch(r"python[\d.]*", os.path.basename(command[0]))
    examined = examine_this_machine(language, command[0] if is_python else None)
    return with_host(report, examined, language)


def _about(outcome: Outcome, logs: int, language: Language) -> list[str]:
    if outcome.start_error:
        return []
    if outcome.signal:
        ended = say("run.signalled", language, signal=signal_name(outcome.signal))
    else:
        ended = say("run.exited", language, status=outcome.status)
    return [say("run.read-logs" if logs else "run.read-no-logs", language, ended=ended, n=logs)]
