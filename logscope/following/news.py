"""What to say of each new report of a followed log: every finding once, and what was revised."""

import re
from collections import Counter

from logscope.findings import Finding, Report
from logscope.messages import Language, say
from logscope.render.diagnostic import Diagnostic
from logscope.render.layout import Row, paragraph
from logscope.render.prose import scoped_title

_IN_FULL = 3
_MOST_REMEMBERED, _LONGEST_KEY = 20_000, 1000
_TOLD_AGAIN = 10  # a finding is mentioned again when its count has grown this many times
# Any word with a digit, but for a name such as Conv2D.
_ID = r"(?<![\w-])(?![A-Z][a-z]+\d[A-Za-z]*\b)[\w-]*\d[\w-]*|\b[a-f]{8,}\b|[^\w]+"

Key = tuple[str, ...]


def _key(finding: Finding) -> Key:
    """What identifies a finding across reports, leaving out its place and its ids, which change."""
    if "times" in finding.facts or not finding.evidence:  # a stall's line and title keep changing
        return (finding.id,)
    line = finding.evidence[0]
    message = line.text[slice(*line.focus)][:_LONGEST_KEY]
    return finding.id, *finding.codes[:1], *finding.scope[-1:], re.sub(_ID, "", message)


class News:
    def __init__(self, language: Language, width: int, verbose: bool) -> None:
        self._language: Language = language
        self._width, self._verbose = width, verbose
        self._diagnostic = Diagnostic(language, width, verbose)
        self._told: dict[tuple[Key, str], int] = {}  # and how many of that kind there were
        self._standing: dict[Key, Finding] = {}
        self._state: list[tuple[Key, str]] = []

    def has_news(self, report: Report) -> bool:
        was, self._state = self._state, [(_key(one), one.severity) for one in report.findings]
        return was != self._state

    def rows(self, report: Report) -> list[Row]:
        now: dict[Key, Finding] = {}
        for finding in report.findings:
            now.setdefault(_key(finding), finding)
        alike = Counter((_key(finding), finding.severity) for finding in report.findings)
        rows: list[Row] = []
        for key, old in self._standing.items():
            if phrase := self._revision(old, now.get(key), report):
                rows += self._revised(phrase, old, now.get(key))
                self._told.pop((key, old.severity), None)
                self._told[key, "warning" if key in now else "withdrawn"] = (
                    alike[key, "warning"] or 1
                )
        self._standing = now
        fresh = [one for key, one in now.items() if (key, one.severity) not in self._told]
        for number, finding in enumerate(fresh):
            self._told[_key(finding), finding.severity] = 1
            is_lead = finding.severity == "error" or not report.errors
            if self._verbose or (is_lead and number < _IN_FULL):
                rows += [*self._diagnostic.in_full(finding), []]
            else:
                rows += [*self._diagnostic.headline(finding), []]
        for key, finding in now.items():
            n, told = alike[key, finding.severity], self._told[key, finding.severity]
            if n > 1 and (told == 1 or n >= told * _TOLD_AGAIN):
                self._told[key, finding.severity] = n
                rows += self._remark("again", "bold", "alike", n=n, title=scoped_title(finding))
        while len(self._told) > _MOST_REMEMBERED:
            del self._told[next(iter(self._told))]
        return rows

    def _revision(self, old: Finding, new: Finding | None, report: Report) -> str:
        if new:
            return "cleared" if (old.severity, new.severity) == ("error", "warning") else ""
        if old.location.file not in {entry.file for entry in report.inputs}:
            return ""  # a newer run has begun
        if old.severity == "error":
            return "folded" if report.errors else "cleared"
        return "over" if "times" in old.facts or "ranks" in old.facts else ""

    def _revised(self, phrase: str, old: Finding, new: Finding | None) -> list[Row]:
        reason = {"reason": new.notes[0]} if new and new.notes else {}
        return self._remark("revised", "bold green", phrase, title=scoped_title(old), **reason)

    def _remark(self, label: str, style: str, phrase: str, **values: object) -> list[Row]:
        lead = [(f"{say(f'follow.{label}', self._language)}: ", style)]
        text = say(f"follow.{phrase}", self._language, **values)
        return [*paragraph(lead, text, "", self._width, 2), []]
