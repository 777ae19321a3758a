"""A machine's facts and faults, as a report."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, ClassVar

from rich.cells import cell_len

from logscope.findings import Finding, Input, Location, Report, Status
from logscope.host.chips import package_for
from logscope.host.devices import device_faults
from logscope.host.facts import MARK, VERSION, Host
from logscope.host.faults import Fault
from logscope.host.software import software_faults
from logscope.knowledge.checks import check_finding, checks
from logscope.knowledge.chip_events import category_of, meaning_of
from logscope.messages import Language, say


@dataclass(frozen=True)
class HostReport(Report):
    subject: ClassVar[str] = "host"
    host: Host = field(default_factory=Host)

    @property
    def status(self) -> Status:
        unread = any(entry.unread for entry in self.inputs)
        return "failed" if self.errors else "unread" if unread else "ok"

    def to_dict(self) -> dict[str, Any]:
        return {MARK: VERSION} | super().to_dict() | {"host": self.host.to_dict()}

    def summary(self, language: Language) -> list[str]:
        host, rows = self.host, []
        for (name, health), alike in groupby(host.chips, lambda chip: (chip.name, chip.health)):
            chips = list(alike)
            npus = ", ".join(dict.fromkeys(str(c.npu) for c in chips if c.npu is not None))
            about = (f"{len(chips)} x {name or '?'}", health, npus and f"NPU {npus}")
            rows.append(("chips", "  ".join(filter(None, about))))
        operators = ", ".join(map(package_for, host.operators or ()))
        rows += [
            ("soc_version", host.soc_version or ""),
            ("driver", host.driver or ""),
            ("firmware", host.firmware or ""),
            ("cann", _joined(host.cann, host.paths.get("toolkit"))),
            ("operators", operators and _joined(operators, host.operators_version)),
            ("nnal", host.nnal or ""),
            ("python", _joined(host.python, host.paths.get("python"))),
        ]
        labelled = [(say(f"host.label-{name}", language), text) for name, text in rows if text]
        labelled += host.packages.items()
        width = max((cell_len(label) for label, _ in labelled), default=0) + 2
        return [label + " " * (width - cell_len(label)) + text for label, text in labelled]


def report_on(
    host: Host, inputs: list[Input], notices: list[str], language: Language
) -> HostReport:
    where = inputs[0].file if inputs else say("host.this-machine", language)
    faults = (*device_faults(host), *software_faults(host))
    findings = [_finding(one, host, where, language) for one in faults]
    findings.sort(key=lambda finding: finding.severity != "error")
    if any(chip.name for chip in host.chips) and not host.soc_version:
        notices = [*notices, say("host.soc-unknown", language)]
    if host.soc_version == "Ascend910B":
        notices = [*notices, say("host.first-generation", language)]
    return HostReport(findings, inputs, notices, host=host)


def _finding(fault: Fault, host: Host, where: str, language: Language) -> Finding:
    facts, line = dict(fault.facts), host.lines.get(fault.about)
    if event := str(facts.get("event", ""))[2:]:
        facts["meaning"] = meaning_of(event, language)
        facts["advice"] = say(f"host.action-{facts['action']}", language).replace(
            "-i ID -c CHIP", f"-i {facts.get('npu', 'ID')} -c {facts.get('chip', 'CHIP')}"
        )
    place = Location(line.file, line.line) if line else Location(where, None)
    rule = checks("host")[f"host-{fault.id}"]
    finding = check_finding(rule, facts, place, language, [line] if line else [])
    if event:
        finding = replace(finding, category=category_of(event), codes=[f"0x{event}"])
    return replace(finding, severity="warning") if fault.is_warning else finding


def _joined(*parts: str | None) -> str:
    return "  ".join(filter(None, parts))
