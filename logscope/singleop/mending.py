"""Mend the faults that have one right answer, and leave the rest of the text as it is."""

from dataclasses import replace
from difflib import unified_diff
from typing import NamedTuple

from logscope.findings import Report
from logscope.messages import Language, say
from logscope.saving import refuse_overwrite, saving
from logscope.singleop.checking import Wording, check_source, review_source
from logscope.singleop.faults import Edit, Fault
from logscope.singleop.review import Review
from logscope.singleop.source import Source, UnreadableError, read_source

_MOST_ROUNDS = 12
_MOST_LISTED = 20
_MOST_DIFF_LINES = 20_000  # difflib takes quadratic time on lines that repeat


class Mended(NamedTuple):
    diff: list[str]
    report: Report  # on the file that was written, or on the input if none was


def fix_description(
    path: str, output: str | None, language: Language, encoding: str = "utf-8"
) -> Mended:
    if output:
        refuse_overwrite(output, [path], language)
    source = read_source(path, language, encoding)
    if not all(found.edits for found in source.faults):  # saving it would lose those bytes
        raise UnreadableError(path, say("singleop.fix-needs-encoding", language))
    text, mended, reviewed = mend(source, language)
    wording = Wording(source, language)
    titles = [wording.finding(found._replace(span=(0, 0))).title for found in mended[:_MOST_LISTED]]
    done = "singleop.mended" if output else "singleop.would-mend"
    notices = [say(done, language, title=title) for title in titles]
    if len(mended) > len(titles):
        notices.append(say("singleop.more-mended", language, n=len(mended) - len(titles)))
    if not mended:
        notices.append(say("singleop.nothing-to-mend", language))
    if output:
        with saving(output, [path], language) as file:
            file.write(text.encode())
        notices.append(say("singleop.saved-fixed", language, path=output))
    checked = Source(output, len(text.encode()), text, []) if output else source
    report = check_source(checked, language, reviewed if output else None)
    before, after = source.text.splitlines(), text.splitlines()
    diff = []
    if len(before) <= _MOST_DIFF_LINES:
        diff = list(unified_diff(before, after, path, output or path, n=2, lineterm=""))
    return Mended(diff, replace(report, notices=notices + report.notices))


def mend(source: Source, language: Language) -> tuple[str, list[Fault], Review]:
    """Edits that overlap, or that an earlier stage could make needless, wait for another round."""
    mended = list(source.faults)
    reviewed = review_source(source, language)
    for _ in range(_MOST_ROUNDS):
        mendable = ([found for found in stage if found.edits] for stage in reviewed.stages)
        chosen = _not_overlapping(next(filter(None, mendable), []), len(source.text))
        if not chosen:
            break
        edits = [edit for found in chosen for edit in found.edits]
        source = source._replace(text=_apply(source.text, edits))
        mended += chosen
        reviewed = review_source(source, language)
    return source.text, mended, reviewed


def _not_overlapping(faults: list[Fault], length: int) -> list[Fault]:
    touched = bytearray(length + 1)
    chosen = []
    for found in faults:
        spans = [(start, end + 1) for (start, end), _ in found.edits]
        if all(touched.find(1, *span) < 0 for span in spans):
            chosen.append(found)
            for start, end in spans:
                touched[start:end] = b"\1" * (end - start)
    return chosen


def _apply(text: str, edits: list[Edit]) -> str:
    pieces, at = [], 0
    for (start, end), replacement in sorted(edits):
        pieces += [text[at:start], replacement]
        at = end
    return "".join([*pieces, text[at:]])
