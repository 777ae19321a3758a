"""`check model.om`, and an om beside the findings of a log."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from logscope.findings import FileReport, Finding, Input, Report
from logscope.messages import Language, say
from logscope.onnx import chips
from logscope.onnx.drawing import columns
from logscope.onnx.faults import Faults
from logscope.onnx.om import CutOm, End, Om, UnreadOm, read_om

_MAGIC = b"IMOD"
_ABOUT_THE_OM = ("shape", "model-file", "op-argument", "version-mismatch")
_ALIGNMENT = 32  # the runtime rounds a buffer's size up to this, and adds as much again


@dataclass(frozen=True)
class OmReport(FileReport):
    om: Om | None = None

    def summary(self, language: Language) -> list[str]:
        return _rows(self.om, language) if self.om else []

    def to_dict(self) -> dict[str, Any]:
        described = self.om and self.om._asdict() | {
            "inputs": list(map(_end_dict, self.om.inputs)),
            "outputs": list(map(_end_dict, self.om.outputs)),
        }
        return super().to_dict() | {"om": described}


def _end_dict(end: End) -> dict[str, Any]:
    return {"name": end.name, **end.tensor._asdict(), "layout": end.layout, "bytes": end.bytes}


def check_om(path: str, language: Language, soc: str | None = None) -> OmReport:
    faults, om = Faults(path, language), None
    try:
        size = os.path.getsize(path)
        if not os.path.isfile(path):
            raise UnreadOm("special")
        with open(path, "rb") as file:
            start = file.read(32)
            if start.startswith(b"version https://git-lfs"):
                raise UnreadOm("model.is-lfs-pointer")
            if not _MAGIC.startswith(start[:4]):
                raise UnreadOm("om.not-om")
            file.seek(0)
            om = read_om(file)
    except CutOm as error:
        faults.add("om-length-wrong", size=error.size, needed=error.needed)
    except (UnreadOm, OSError) as error:
        phrase = "missing" if isinstance(error, FileNotFoundError) else "unreadable"
        reason = getattr(error, "strerror", "")
        why = say(str(error) if isinstance(error, UnreadOm) else phrase, language, reason=reason)
        return OmReport([], [Input(path, skipped=why, unread=True)])
    if om and soc:
        _check_chip(om, soc, faults)
    return OmReport(faults.findings, [Input(path, max(size, 1))], faults.notices, om=om)


def _check_chip(om: Om, soc: str, faults: Faults) -> None:
    family = chips.check_chip(soc, None, faults)
    if not om.soc_version:
        faults.notice("om.chip-unknown", path=faults.path)
    elif family and om.soc_version != soc:
        built_for = chips.family_of(om.soc_version)
        rule = "om-chip-differs" if built_for and built_for != family else "om-chip-variant"
        faults.add(rule, built=om.soc_version, soc=soc)


def _rows(om: Om, language: Language) -> list[str]:
    unknown = say("om.not-recorded", language)
    facts = {"chip": om.soc_version, "version": om.atc_version, "command": om.atc_command}
    rows = [[say(f"om.{name}", language), value or unknown] for name, value in facts.items()]
    return [*columns(rows, None), *_end_rows(om, language)]


def _end_rows(om: Om, language: Language) -> list[str]:
    rows = [
        [
            say(f"model.{side}", language, n=at),
            str(end.tensor),
            end.layout,
            "" if end.bytes is None else say("om.bytes", language, n=end.bytes),
            end.name,
        ]
        for side, ends in (("in", om.inputs), ("out", om.outputs))
        for at, end in enumerate(ends)
    ]
    return columns(rows, None)


def attach(report: Report, path: str, language: Language, chip: str | None) -> Report:
    """`chip` is that of the machine, when it is known."""
    checked = check_om(path, language, chip if chip and chips.family_of(chip) else None)

    def told(finding: Finding) -> Finding:
        if finding.severity != "error" or finding.category not in _ABOUT_THE_OM:
            return finding
        loading = finding.category in ("model-file", "version-mismatch")
        notes = [f"{path}: {fault.title}" for fault in checked.findings if loading]
        if not (om := checked.om):
            return replace(finding, notes=[*finding.notes, *notes])
        notes = notes or list((_origin if loading else _sizes)(om, finding, path, language))
        return replace(
            finding,
            notes=[*finding.notes, *notes],
            figure=finding.figure if loading else [*finding.figure, *_end_rows(om, language)],
            facts=finding.facts | ({"om_soc_version": om.soc_version} if om.soc_version else {}),
        )

    findings = list(map(told, report.findings))
    unread = [entry for entry in checked.inputs if entry.unread]
    idle = report.errors and not unread and findings == report.findings
    notices = [say("om.unrelated", language, path=path)] if idle else []
    inputs = [*report.inputs, *unread]
    return replace(report, findings=findings, inputs=inputs, notices=[*report.notices, *notices])


def _origin(om: Om, finding: Finding, path: str, language: Language) -> Iterator[str]:
    if not om.soc_version:
        yield say("om.chip-unknown", language, path=path)
        return
    version = {"version": om.atc_version} if om.atc_version else {}
    yield say("om.built-for", language, path=path, soc=om.soc_version, **version)


def _sizes(om: Om, finding: Finding, path: str, language: Language) -> Iterator[str]:
    if listed := re.search(r"--dynamic_\w+[= ]\S+", om.atc_command or ""):
        yield say("om.profiles", language, path=path, option=listed[0])
    given, needed = (finding.facts.get(name, "") for name in ("given", "needed"))
    if finding.category != "shape" or not (given.isdecimal() and needed.isdecimal()):
        return
    sides = {"in": om.inputs, "out": om.outputs}
    side = finding.facts.get("side", "").lower()
    ends = sides.get(side) or [*om.inputs, *om.outputs]
    fitting = [end for end in ends if end.bytes and int(needed) in _paddings(end.bytes)]
    for end in fitting[:1]:
        names = Faults(path, language).listed(each.name for each in fitting)
        tensor = {"tensor": end.tensor} if len({e.tensor for e in fitting}) == 1 else {}
        yield say("om.needs", language, path=path, names=names, n=end.bytes, given=given, **tensor)
    if not fitting and not listed and ends and all(end.bytes for end in ends):
        yield say("om.other-file", language, path=path, needed=needed)


def _paddings(size: int) -> tuple[int, ...]:
    rounded = -(-size // _ALIGNMENT) * _ALIGNMENT
    return size, rounded, rounded + _ALIGNMENT
