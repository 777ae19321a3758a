"""What differs from a good run besides its errors: versions, settings and new warnings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from logscope.errors import UsageError
from logscope.findings import Evidence, Finding, Location, Report, status_of
from logscope.judge.baseline import Baseline, shape_of
from logscope.knowledge import Library
from logscope.knowledge.checks import check_finding, checks
from logscope.messages import Language, say
from logscope.messages.templates import shorten
from logscope.parse import parse_alone
from logscope.pipeline import Pipeline
from logscope.privacy.secrets import mask
from logscope.reading import Reading
from logscope.scan.cleaning import cleaned
from logscope.sources import Source
from logscope.sources.chunks import Chunks

# Programs print their versions and settings as they start.
_BYTES_OF_A_FILE, _BYTES_IN_ALL, _LONGEST_LINE = 1 << 21, 1 << 23, 20_000
_IN_TITLE, _MOST_SHOWN, _LONGEST_VALUE = 3, 12, 60
_NAME = r"[A-Za-z][\w.-]{1,60}"
_VERSION = r"v?(\d+\.\d+[\w.+]*)"
_VERSIONS = (
    rf"\b({_NAME})(?:==|[ _.]+[Vv]ersion(?:__)?(?: is)?\W{{1,4}}|/v|-(?=\d+\.\d+\.)){_VERSION}",
    rf"(?:^|Z )({_NAME})(?: +|: +)v?(\d+\.\d+\.\w[\w.+]*)\s*$",  # pip list, and the like
)
_VALUE = r"""['"]?([^\s,'"(){}\[\]]{1,200})"""
_SETTINGS = (
    rf"""(?<![\w.-])((?:--)?{_NAME})=(?!=){_VALUE}""",
    rf"""(?<!\S)(--{_NAME}) (?!-){_VALUE}""",
    rf"""['"]({_NAME})['"]: {_VALUE}""",
    rf"""(?:^|Z | {{2}}|\] )([A-Za-z]+(?:_\w+)+)(?: ?: +| = | \.{{3,}} ){_VALUE}['",]*\s*$""",
)
_DIFFERS_ANYWAY = (
    r"(?i)(?:^|[\W_])(?:p?id|tid|uu?id|port|ip|addr\w*|host\w*|date|stamp|elapsed|cost|took|ret\w*"
    r"|loss|acc\w*|sha|hash|line|code|error|free|used|usage|speed|duration|time|run)(?:$|[\W_])"
)
_OF_THE_STACK = r"(?i)cann|ascend|npu|hccl|acl|atb|driver|firmware|torch|mind|vllm|task_queue"
_MADE_UP = r"0x[\da-f]{5}|[\da-f]{12}|/tmp/|\d{4}-?\d\d-?\d\d|\d\d:\d\d|\d{9}"


class Openings:
    """The start of each source, kept as it is read."""

    def __init__(self) -> None:
        self._texts: dict[str, bytearray] = {}
        self._room = _BYTES_IN_ALL

    def tap(self, source: Source) -> Source:
        return source._replace(chunks=self._kept(source.name, source.chunks))

    def _kept(self, name: str, chunks: Chunks) -> Chunks:
        text = self._texts.setdefault(name, bytearray())
        for chunk in chunks:
            part = chunk[: min(_BYTES_OF_A_FILE - len(text), self._room)]
            self._room -= len(part)
            text += part
            yield chunk

    def lines(self, *holding: bytes) -> Iterator[Evidence]:
        for file, data in self._texts.items():
            whole = data.rpartition(b"\n")[0] if len(data) == _BYTES_OF_A_FILE else data
            for number, line in enumerate(cleaned(bytes(whole)).split(b"\n"), 1):
                if not holding or any(word in line for word in holding):
                    text = line[:_LONGEST_LINE].decode(errors="replace").rstrip()
                    yield Evidence(file, number, text, (0, len(text)))

    def values(self) -> dict[tuple[bool, str], tuple[str, Evidence]]:
        """Values by (is a setting, name).

        A name with several values is a measurement, and is left out.
        """
        found: defaultdict[tuple[bool, str], dict[str, Evidence]] = defaultdict(dict)
        for line in self.lines():
            if "):20" in line.text and not re.search("ersion|set by|option|[Ee]nv", line.text):
                continue  # CANN's records are full of ids and addresses
            for pattern in (*_VERSIONS, *_SETTINGS):
                for pair in re.finditer(pattern, line.text):
                    if len(values := found[pattern in _SETTINGS, pair[1]]) < 2:
                        quoted = line._replace(focus=(pair.start(1), len(line.text)))
                        values.setdefault(
                            pair[2].rstrip(".;"), quoted._replace(marks=(pair.span(2),))
                        )
        return {key: values.popitem() for key, values in found.items() if len(values) == 1}

    def warnings(self) -> dict[str, Evidence]:
        found: dict[str, Evidence] = {}
        seen: set[str] = set()
        for line in self.lines(b"WARN", b"arning", b"[W"):
            if (shape := shape_of(line.text)) not in seen:
                seen.add(shape)
                for event in parse_alone(line.file, 1, line.text):
                    if event.level == "warning" or "[WARNING]" in event.text[:40]:
                        found.setdefault(shape_of(event.message), line)
        return found


class GoodRun:
    def __init__(self, pipeline: Pipeline, library: Library, language: Language) -> None:
        self.errors, self.openings_now = Baseline(), Openings()
        self._openings = Openings()
        self._language: Language = language
        pipeline.tap = self._openings.tap
        pipeline.read(Reading(library, baseline=self.errors))
        self.errors.learning = False
        if status_of(False, pipeline.inputs) == "unread":
            entry = max(pipeline.inputs, key=lambda entry: entry.unread)
            raise UsageError(
                say("baseline.unread", language, file=entry.file, reason=entry.skipped)
            )

    def with_changes(self, report: Report) -> Report:
        """Add findings for what changed, straight after the errors."""
        quoted = {line[:2] for one in report.findings for line in one.evidence}
        usual, language = self._openings.warnings(), self._language
        new = [
            line
            for shape, line in self.openings_now.warnings().items()
            if shape not in usual and line[:2] not in quoted
        ]
        found = list(_changed(self._openings, self.openings_now, report.errors, language))
        if new:
            found.append(_finding("new-warnings", {"n": len(new)}, new, language))
        warnings = [one for one in report.findings if one.severity != "error"]
        set_aside = say("baseline.also-in-good-run", language)
        all_known = all(set_aside in one.notes for one in report.findings)
        phrase = "baseline.no-change" if all_known else "baseline.same-settings"
        notices = [] if found else [say(phrase, language)]
        findings = [*report.errors, *found, *warnings]
        return replace(report, findings=findings, notices=report.notices + notices)


def _changed(
    good: Openings, now: Openings, errors: list[Finding], language: Language
) -> Iterator[Finding]:
    """The changed values: first those that an error names, then versions, then the NPU stack's."""
    said = (text for one in errors for text in (one.title, one.cause, *one.fixes))
    quoted = {line[:2]: line.text[slice(*line.focus)] for one in errors for line in one.evidence}
    named = set(map(_spelling, re.findall(r"[\w-]{3,}", " ".join([*said, *quoted.values()]))))

    def order(key: tuple[bool, str]) -> tuple[bool, ...]:
        return _spelling(key[1]) not in named, key[0], not re.search(_OF_THE_STACK, key[1])

    before, after, rows = good.values(), now.values(), []
    lines: list[Evidence] = []
    for is_setting, name in sorted(after, key=order):
        value, line = after[is_setting, name]
        old, old_line = before.get((is_setting, name), ("", line))
        is_switch = (name.isupper() or name.startswith("--")) and line[:2] not in quoted
        if value == old or not (old or is_switch):
            continue
        if is_setting and (re.search(_DIFFERS_ANYWAY, name) or re.search(_MADE_UP, value)):
            continue
        if any(other[:2] == line[:2] and other.marks == line.marks for other in lines):
            continue
        old = _shown(old_line) if old else say("baseline.unset", language)
        mark = say("baseline.named", language) if _spelling(name) in named else ""
        rows.append(f"{name}: {old} -> {_shown(line)}{mark}")
        lines.append(line)
    if rows:
        facts: dict[str, object] = {"n": len(rows), "first": "; ".join(rows[:_IN_TITLE])}
        facts |= {"more": len(rows) - _IN_TITLE} if len(rows) > _IN_TITLE else {}
        yield replace(_finding("changed-settings", facts, lines[:1], language), figure=rows)


def _spelling(name: str) -> str:
    return name.lower().strip("-").replace("-", "_")


def _shown(line: Evidence) -> str:
    """Masked in its own line, where the name gives a secret away."""
    return shorten(mask(line.text)[slice(*line.marks[0])].rstrip(".;"), _LONGEST_VALUE)


def _finding(
    name: str, facts: dict[str, object], lines: list[Evidence], language: Language
) -> Finding:
    shown = [line._replace(text=mask(line.text)) for line in lines[:_MOST_SHOWN]]
    return check_finding(checks("baseline")[name], facts, Location(*lines[0][:2]), language, shown)
