"""A report as GitHub Actions annotations: one workflow command a line, and then the verdict."""

from logscope.findings import Finding, Report
from logscope.messages import Language, say
from logscope.render.diagnostic import Diagnostic
from logscope.render.layout import printable
from logscope.render.prose import scoped_title, verdict
from logscope.render.terminal import WIDEST, as_text

_MOST_OF_A_KIND = 10  # GitHub shows no more of one step's errors, or of its warnings
_IN_MESSAGE = {ord(sign): f"%{ord(sign):02X}" for sign in "%\r\n"}
_IN_PROPERTY = _IN_MESSAGE | {ord(sign): f"%{ord(sign):02X}" for sign in ":,"}


def to_annotations(report: Report, language: Language, verbose: bool) -> str:
    diagnostic = Diagnostic(language, WIDEST, verbose)
    commands: dict[str, list[str]] = {"error": [], "warning": []}
    for finding in report.findings:
        message = as_text(diagnostic.in_full(finding)).rstrip()
        properties = _file_of(finding) | {"title": scoped_title(finding)}
        commands[finding.severity].append(_command(finding.severity, properties, message))
    if report.status == "unread":
        why = "\n".join(map(printable, [verdict(report, language), *report.notices]))
        commands["error"].append(_command("error", {"title": "logscope"}, why))
    for entry in report.inputs:
        if entry.unread:
            title = {"title": say("not-read", language)}
            why = printable(f"{entry.file}: {entry.skipped}")
            commands["warning"].append(_command("warning", title, why))
    most = None if verbose else _MOST_OF_A_KIND
    lines = [line for kind in commands.values() for line in kind[:most]]
    if hidden := sum(map(len, commands.values())) - len(lines):
        lines.append(say("more-findings", language, n=hidden))
    return "".join(f"{line}\n" for line in (*lines, verdict(report, language)))


def _file_of(finding: Finding) -> dict[str, str]:
    if source := finding.source:
        parts = {"file": source.file, "line": source.line, "col": source.column}
        return {name: str(value) for name, value in parts.items() if value}
    file, line = finding.location
    if file in ("-", "<console>") or "!" in file:  # a pipe, a command, or a member of an archive
        return {}
    return {"file": file, "line": str(line)} if line else {"file": file}


def _command(name: str, properties: dict[str, str], message: str) -> str:
    pairs = (f"{key}={printable(text).translate(_IN_PROPERTY)}" for key, text in properties.items())
    return f"::{name} {','.join(pairs)}::{message.translate(_IN_MESSAGE)}"
