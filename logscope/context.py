"""Read the inputs a second time, for the lines around a report's evidence."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import stringzilla

from logscope.findings import Evidence, Finding, Report
from logscope.parse import parse_alone
from logscope.privacy.secrets import mask_continued
from logscope.scan.cleaning import cleaned
from logscope.sources import Opener, Source, Target
from logscope.sources.opener import stream_name

_MOST_BYTES = 16384


def with_context(report: Report, targets: Sequence[Target], encoding: str, count: int) -> Report:
    around = {line[:2]: line for line in _lines_around(report, targets, encoding, count)}

    def context_of(finding: Finding) -> list[Evidence]:
        quoted = {(line.file, line.line) for line in finding.evidence}
        near = {(file, n) for file, number in quoted if number for n in _window(number, count)}
        return [line for place, line in around.items() if place in near and place not in quoted]

    findings = [replace(finding, context=context_of(finding)) for finding in report.findings]
    return replace(report, findings=findings)


def _lines_around(
    report: Report, targets: Sequence[Target], encoding: str, count: int
) -> list[Evidence]:
    """The lines around the evidence. Streams must be rewindable.

    An input that is gone, has changed, or is a digest gives none. The lines are masked with their
    report, since either may show what is secret in the other.
    """
    quoted: dict[str, dict[int, str]] = {}
    for finding in report.findings:
        for line in finding.evidence:
            if line.line:
                quoted.setdefault(line.file, {})[line.line] = line.text
    context: list[Evidence] = []
    for source in _reopened(quoted, targets, encoding):
        evidence = quoted[source.name]
        # One line more than is shown, which tells what the one before it is.
        wanted = {n for number in evidence for n in _window(number, count + 1)}
        lines = _pick(source.chunks, wanted)
        texts = dict(zip(lines, mask_continued(list(lines.values())), strict=True))
        still_there = (n for n, text in evidence.items() if n in lines and _holds(lines[n], text))
        shown = {n for number in still_there for n in _window(number, count)} & texts.keys()
        context += (_as_evidence(source.name, n, texts[n]) for n in sorted(shown))
    return context


def _window(number: int, count: int) -> range:
    return range(max(number - count, 1), number + count + 1)


def _as_evidence(file: str, number: int, text: str) -> Evidence:
    """Of a long line, the message is the part worth showing."""
    event = next(parse_alone(file, number, text), None)
    start = max(text.rfind(event.message), 0) if event and event.kind == "record" else 0
    return Evidence(file, number, text, (start, len(text)))


def _reopened(names: Collection[str], targets: Sequence[Target], encoding: str) -> Iterator[Source]:
    streams = {stream_name(one): one for one in targets if not isinstance(one, str | os.PathLike)}
    members: dict[str, set[str]] = {}
    for name in names:
        paths = accumulate(name.split("!"), lambda outer, inner: f"{outer}!{inner}")
        readable = (one for one in paths if one in streams or (one != "-" and os.path.isfile(one)))
        if path := next(readable, None):
            members.setdefault(path, set()).add(name)
    for path, waiting in members.items():
        if path in streams:
            try:
                streams[path].seek(0)
            except (OSError, ValueError):  # a pipe that was not recorded, or a closed file
                continue
        for source in Opener("en", encoding, None).sources([streams.get(path, path)]):
            if source.name in waiting:
                waiting.remove(source.name)
                yield source
            if not waiting:
                break


def _pick(chunks: Iterator[bytes], wanted: set[int]) -> dict[int, str]:
    lines: dict[int, bytes] = {}
    number, last = 1, max(wanted)
    for chunk in chunks:
        ends = stringzilla.count(chunk, b"\n")
        if here := sorted(n for n in wanted if number <= n <= number + ends):
            pieces = chunk.split(b"\n")
            for n in here:
                lines[n] = (lines.get(n, b"") + pieces[n - number])[:_MOST_BYTES]
        number += ends
        if number > last:
            break
    if not lines.get(number):  # what follows the final newline is no line
        lines.pop(number, None)
    return {n: cleaned(line).decode("utf-8-sig", "replace").rstrip() for n, line in lines.items()}


def _holds(line: str, evidence: str) -> bool:
    """Evidence is unwrapped and masked, so only its words can be compared."""
    words = re.findall(r"\w+", evidence)
    is_cut = len(line.encode()) > _MOST_BYTES // 2
    return is_cut or 2 * sum(word in line for word in words) >= len(words)
