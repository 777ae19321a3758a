"""Group many runs by the cause that each failed of."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from logscope.findings import SCHEMA, Finding, Input, Report, Result, Status

if TYPE_CHECKING:
    import pandas

# What differs between two runs with one problem: numbers, addresses, hashes, temporary names.
_INCIDENTAL = re.compile(
    r"0x[\da-f]+|\b(?=[a-f]*\d)[\da-f]{8,}\b|\btmp\w{6,}"
    r"|\branks? \d[\d,. -]*"
    r"|(?<![A-Za-z\d])\d+(?:\.\d+)*(?: ?[KMGT]i?B)?|\d{4,}"
)


@dataclass
class Group:
    """One problem, with the first run that had it as the example."""

    example: Finding
    runs: list[str] = field(default_factory=list)
    first_seen: str = ""
    last_seen: str = ""

    def to_dict(self) -> dict[str, Any]:
        about = {
            name: getattr(self.example, name) for name in ("id", "category", "confidence", "title")
        }
        return about | {"count": len(self.runs)} | vars(self) | {"example": self.example.to_dict()}


@dataclass
class Triage(Result):
    groups: list[Group] = field(default_factory=list)  # the largest first
    ok: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)  # those that were skipped

    @property
    def status(self) -> Status:
        return "failed" if self.groups else "unread" if self.unread or not self.ok else "ok"

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "status": self.status,
            "groups": [group.to_dict() for group in self.groups],
            "ok": self.ok,
            "unread": self.unread,
        }

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        columns = [
            "id",
            "category",
            "confidence",
            "title",
            "count",
            "first_seen",
            "last_seen",
            "runs",
        ]
        frame = pandas.DataFrame([group.to_dict() for group in self.groups], columns=columns)
        for name in ("first_seen", "last_seen"):
            frame[name] = pandas.to_datetime(frame[name], format="ISO8601", errors="coerce")
        return frame


def group_runs(reports: Iterable[tuple[str, Report]]) -> Triage:
    triage, groups = Triage(), dict[tuple[str, ...], Group]()
    for path, report in reports:
        triage.inputs += (entry for entry in report.inputs if entry.unread)
        if not report.errors:
            (triage.ok if report.status == "ok" else triage.unread).append(path)
            continue
        cause = report.errors[0]
        # Without a rule, the code is all that tells two numbers in one wording apart.
        codes = cause.codes[:1] if cause.confidence == "low" else []
        key = cause.id, _INCIDENTAL.sub("#", cause.title), *codes
        group = groups.setdefault(key, Group(cause))
        group.runs.append(path)
        if seen := cause.time[:19] or _modified(path):
            group.first_seen = min(group.first_seen or seen, seen)
            group.last_seen = max(group.last_seen, seen)
    triage.groups = sorted(groups.values(), key=lambda group: -len(group.runs))
    return triage


def _modified(path: str) -> str:
    with suppress(OSError):
        return datetime.fromtimestamp(os.path.getmtime(path)).isoformat(timespec="seconds")
    return ""
