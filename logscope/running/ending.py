"""A finding for how the command ended, where its logs do not say why it failed."""

import os
import signal
from dataclasses import replace

from logscope.findings import Evidence, Finding, Location
from logscope.knowledge.checks import check_finding, checks
from logscope.messages import Language
from logscope.running.console import CONSOLE
from logscope.running.supervisor import Outcome

_CRASHES = {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE}
_BY_SIGNAL: dict[int, str] = {signal.SIGKILL: "killed"} | dict.fromkeys(_CRASHES, "crashed")


def with_ending(
    findings: list[Finding], outcome: Outcome, quoted: list[Evidence], language: Language
) -> list[Finding]:
    """A signal from outside is in no log, so it outranks a guess. A crash follows from errors."""
    errors = [finding for finding in findings if finding.severity == "error"]
    if errors and (not outcome.signal or outcome.signal in _CRASHES):
        return findings
    place = len(errors) if errors and errors[0].confidence != "low" else 0
    return [*findings[:place], _ending(outcome, quoted, language), *findings[place:]]


def signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), str(number))


def _ending(outcome: Outcome, quoted: list[Evidence], language: Language) -> Finding:
    program = outcome.command[0]
    facts: dict[str, object] = {"program": os.path.basename(program), "status": outcome.status}
    if error := outcome.start_error:
        name = "missing" if isinstance(error, FileNotFoundError) else "refused"
        facts |= {"program": program, "reason": error.strerror}
    elif outcome.signal:
        name = _BY_SIGNAL.get(outcome.signal, "stopped")
        facts["signal"] = signal_name(outcome.signal)
    else:
        name = "failed"
    wordings = {"if_quoted": bool(quoted), "if_pipe": outcome.signal == signal.SIGPIPE}
    worded = facts | {wording: "" for wording, chosen in wordings.items() if chosen}
    rule = checks("run")[f"run-command-{name}"]
    finding = check_finding(rule, worded, Location(CONSOLE, None), language, quoted)
    return replace(finding, facts={name: finding.facts[name] for name in facts})
