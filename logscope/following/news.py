"""What to say of each new report of a followed log: every finding once, and what was revised."""

from logscope.findings import Finding, Report
from logscope.messages import Language, say
from logscope.render.diagnostic import Diagnostic
from logscope.render.layout import Row, paragraph
from logscope.render.prose import scoped_title

_IN_FULL = 3
_MOST_REMEMBERED = 20_000

Key = tuple[str, str]


def _key(finding: Finding) -> Key:
    """Its line's text, since rotation changes a line's place, and a stall's title counts up."""
    return finding.id, finding.evidence[0].text if finding.evidence else finding.title


class News:
    def __init__(self, language: Language, width: int, verbose: bool) -> None:
        self._language: Language = language
        self._width, self._verbose = width, verbose
        self._diagnostic = Diagnostic(language, width, verbose)
        self._told: dict[tuple[Key, str], None] = {}
        self._standing: dict[Key, Finding] = {}
        self._state: list[tuple[Key, str]] = []

    def has_news(self, report: Report) -> bool:
        was, self._state = self._state, [(_key(one), one.severity) for one in report.findings]
        return was != self._state

    def rows(self, report: Report) -> list[Row]:
        now = {_key(finding): finding for finding in report.findings}
        rows: list[Row] = []
        for key, old in self._standing.items():
            if phrase := self._revision(old, now.get(key), report):
                rows += self._revised(phrase, old, now.get(key))
                self._told.pop((key, old.severity), None)
                self._told[key, "warning" if key in now else "withdrawn"] = None
        self._standing = now
        fresh = [one for key, one in now.items() if (key, one.severity) not in self._told]
        for number, finding in enumerate(fresh):
            self._told[_key(finding), finding.severity] = None
            is_lead = finding.severity == "error" or not report.errors
            if self._verbose or (is_lead and number < _IN_FULL):
                rows += [*self._diagnostic.in_full(finding), []]
            else:
                rows += [*self._diagnostic.headline(finding), []]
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
        text = say(f"follow.{phrase}", self._language, title=scoped_title(old), **reason)
        lead = [(f"{say('follow.revised', self._language)}: ", "bold green")]
        return [*paragraph(lead, text, "", self._width, 2), []]
