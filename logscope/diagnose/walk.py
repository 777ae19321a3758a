"""Walk one source: its lines become events, matches, and then drafts."""

import re

from logscope.diagnose.timeline import Timeline
from logscope.knowledge import Library, recognise
from logscope.parse import NEIGHBOURS, Parser
from logscope.parse.unwrap import LONGEST_LINE
from logscope.scan import Kept, Line, Lines, StoredLines

_CLOCK = re.compile(r":\d\d:\d\d[\d.,]*")
_MOST_FAILING_PIECES = 32  # of one endless line
_MOST_DULL_LINES = 10_000
_LONGEST_DULL_LINE = 1000


def read_lines(
    lines: Lines | StoredLines, parser: Parser, library: Library, kept: Kept | None
) -> Timeline:
    timeline = Timeline()
    # A console prints the same harmless line over and over, with only the time changed.
    dull: set[str] = set()
    for line in lines:
        # A neighbour matters only inside a report or a traceback, or to a rule that needs no hit.
        if not (line.hit or parser.awaits(line.number) or library.triggered_by(line.text)):
            continue
        stands_alone = line.number > lines.horizon and len(line.text) <= _LONGEST_DULL_LINE
        wording = _CLOCK.sub(":", line.text) if stands_alone else ""
        if stands_alone and wording in dull:
            continue
        if not _read_line(line, lines, parser, library, timeline) and stands_alone:
            if len(dull) >= _MOST_DULL_LINES:
                dull.clear()
            dull.add(wording)
        elif kept is not None:
            kept[line.number] = line.text, line.repeats
    timeline.finish()
    return timeline


def _read_line(
    line: Line, lines: Lines | StoredLines, parser: Parser, library: Library, timeline: Timeline
) -> bool:
    """Whether the line meant anything."""
    meant, pieces = False, 0
    for event in parser.parse(line):
        match = recognise(event, library)
        if match:
            timeline.add(match)
            pieces += len(event.text) == LONGEST_LINE and match.proves_failure
        elif event.continues:
            timeline.touch(event)
        if event.continues or (match and match.role not in ("harmless", "detail")):
            lines.horizon = line.number + NEIGHBOURS
        silenced = match and match.role == "harmless" and not match.has_text
        meant |= event.continues or bool(match and not silenced)
        if pieces >= _MOST_FAILING_PIECES:
            timeline.tally.overflow += 1
            break
    return meant
