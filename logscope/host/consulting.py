"""Answer a finding's "check this by hand" from the machine's facts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from logscope.findings import Finding, Report
from logscope.messages import Language, read_area, say

if TYPE_CHECKING:
    from logscope.host.report import HostReport


def calls_for_host(report: Report) -> bool:
    return any(_explains(check, finding) for finding in report.errors[:1] for check in _checks())


def with_host(report: Report, examined: "HostReport", language: Language) -> Report:
    """A machine's fault is told where it can cause a finding, and never fails a run by itself."""
    checks = {check["id"]: check for check in _checks()}
    told: set[str] = set()

    def answered(finding: Finding) -> Finding:
        faults = [one for one in examined.findings if _explains(checks[one.id], finding)]
        told.update(one.id for one in faults)
        errors = [one for one in faults if one.severity == "error"]
        passed = [(checks[name], note) for name, note in _passed(examined, language)]
        passed = [(check, note) for check, note in passed if _explains(check, finding)]
        settled = [*(checks[one.id] for one in errors), *(check for check, _ in passed)]
        asks = [check["settles"] for check in settled if "settles" in check]
        kept = [fix for fix in finding.fixes if not any(re.search(ask, fix) for ask in asks)]
        found = [say("host.found", language, title=one.title) for one in faults]
        return replace(
            finding,
            cause=(" " * (language == "en")).join([*found[: len(errors)], finding.cause]).strip(),
            fixes=[*(fix for one in errors for fix in one.fixes), *kept],
            notes=[*finding.notes, *found[len(errors) :], *(note for _, note in passed)],
            facts=finding.facts | ({"host_fault": errors[0].id} if errors else {}),
        )

    findings = [answered(one) if one.severity == "error" else one for one in report.findings]
    others = [one.title for one in examined.errors if one.id not in told]
    notices = [say("host.unrelated", language, title=title) for title in others]
    unread = [entry for entry in examined.inputs if entry.unread]
    inputs = [*report.inputs, *unread]
    return replace(report, findings=findings, inputs=inputs, notices=report.notices + notices)


def _checks() -> list[dict[str, Any]]:
    return list(read_area("host")["finding"])


def _explains(check: dict[str, Any], finding: Finding) -> bool:
    """`explains` has ids and categories, which `mentions` and `shows` narrow."""
    names = check.get("explains", ())
    named = any(name == finding.category or fnmatchcase(finding.id, name) for name in names)
    said = " ".join([finding.title, *finding.fixes])
    shown = " ".join([finding.title, *(line.text for line in finding.evidence)])
    narrowing = ((check.get("mentions", ""), said), (check.get("shows", ""), shown))
    return named and all(re.search(pattern, text) for pattern, text in narrowing)


def _passed(examined: "HostReport", language: Language) -> Iterator[tuple[str, str]]:
    """The id and note of each check that had the facts it needs, and passed."""
    from logscope.host.chips import package_for
    from logscope.host.software import needed_operators

    host, failed = examined.host, {finding.id for finding in examined.findings}
    folder = needed_operators(host)
    if folder and folder in (host.operators or ()) and "host-operators-version" not in failed:
        yield (
            "host-operators-missing",
            say("host.has-operators", language, chip=package_for(folder)),
        )
    if host.chips and all(chip.health == "OK" for chip in host.chips):
        yield "host-chip-health", say("host.all-healthy", language, n=len(host.chips))
