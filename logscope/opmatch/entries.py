"""Read a watched line together with who wrote it, and whether CANN cut it."""

import re
from typing import NamedTuple

from logscope.parse.records import find_header
from logscope.parse.unwrap import LONGEST_LINE, unwrap
from logscope.scan.watch import Place

RECORD_BYTES = 1022
_LONGEST_TEXT = 64 * LONGEST_LINE
_THREAD = re.compile(r"(?: ?\[[^\]]*\])* ?(\d+) ")


class Entry(NamedTuple):
    """A line, with who wrote it. A paste may have lost all but the text."""

    file: str
    line: int
    text: str
    level: str = ""
    pid: int | None = None
    thread: str = ""
    time: str = ""
    cut: bool | None = None

    def precedes(self, other: "Entry") -> bool:
        if self.file == other.file and self.line != other.line:
            return self.line < other.line
        return self.time <= other.time or not other.time


def read_entry(place: Place) -> Entry:
    text = place.text[:_LONGEST_TEXT].replace("\xa0", " ")  # from a web page
    header = find_header(text)
    if '{"' in text[: header.start() if header else 80] or "\\[" in text:  # JSON or Markdown
        text = " ".join(next(unwrap(text)))
        header = find_header(text)
    if not header:
        return Entry(place.file, place.number, text)
    thread = _THREAD.match(text, header.end())
    size = len(text[header.start() :].encode())
    # An editor trims the space at a cut, and half a character is read as three bytes.
    cut = 0 <= size - RECORD_BYTES <= 2 or (size == RECORD_BYTES - 1 and text[-1] not in " }")
    pid = int(header["pid"]) if header["pid"] else None
    tid = thread[1] if thread else ""
    return Entry(place.file, place.number, text, header["level"], pid, tid, header["time"], cut)
