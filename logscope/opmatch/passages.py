"""Lift a descriptor out of a log, whether it is on one line, pasted over many, or cut."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from logscope.opmatch.entries import Entry, read_entry
from logscope.parse.descriptors import Op, is_closed, op_type_of, parse_op
from logscope.parse.prefixes import read_prefix
from logscope.parse.records import find_header
from logscope.scan.watch import Place

_PIECE_BYTES = 800
_PIECE = "DebugString: "
_MOST_LINES_BACK = 5000
_MOST_PASTED_LINES = 2000
_MOST_STRING_LINES = 50
_START = re.compile(r"\[OpModelDef\]|OpType:")
_PART = re.compile(r"[#>/*\s]*((?:In|Out)putDesc\[|Attr:|OpType:|\[OpModelDef\])")
_WORD_WRAP = re.compile(r"[,=:]\S|\S=")  # a joint at which the wrapping took a space
_WRAPPED = re.compile(r"[=\[\]{}]|isStatic|^\s*\d\s*$")


class Passage:
    """A descriptor, and the lines that it was read from."""

    def __init__(self, entry: Entry, text: str, cut: bool | None, more: list[Entry]) -> None:
        self.entry = entry
        self.text = text
        self.cut = cut
        self.more = more

    @property
    def lines(self) -> list[Entry]:
        return sorted([self.entry, *self.more], key=lambda entry: entry.line)

    @cached_property
    def op_type(self) -> str:
        return op_type_of(self.text)

    @cached_property
    def op(self) -> Op:
        op = parse_op(self.text, self.cut)
        assert op  # a passage is made only of a text that names its op type
        return op


def own_lines_before(place: Place, entry: Entry) -> Iterator[tuple[Place, Entry]]:
    """Earlier lines of the same thread, or of an unknown writer, nearest first."""
    folder = entry.file.rpartition("/")[0]
    for earlier in islice(place.before(), _MOST_LINES_BACK):
        found = read_entry(earlier)
        if found.file != entry.file and not (
            found.file.rpartition("/")[0] == folder and found.precedes(entry)
        ):
            return
        anyone = found.pid is None or entry.pid is None
        if anyone or (found.pid == entry.pid and found.thread == entry.thread):
            yield earlier, found


def read_passage(place: Place, entry: Entry) -> Passage | None:
    start = _START.search(entry.text)
    text = entry.text[start.start() :] if start else ""
    more, cut = [], entry.cut
    if cut and text.startswith("OpType:") and (more := _pieces(place, entry, text)):
        parts = [piece.text.partition(_PIECE)[2].encode() for piece in more]
        joined = b"".join(part.ljust(_PIECE_BYTES) for part in parts[:-1]) + parts[-1]
        text, cut = joined.decode(), len(parts[-1]) >= _PIECE_BYTES and not joined.endswith(b"}")
    elif not cut and not is_closed(text):
        text, more = _with_pasted_lines(place, text)
        cut = None if more else cut
    return Passage(entry, text, cut, more) if op_type_of(text) else None


def _pieces(place: Place, entry: Entry, text: str) -> list[Entry]:
    """At DEBUG level a long descriptor is also written in pieces, just before its cut record."""
    pieces: list[Entry] = []
    for _, earlier in own_lines_before(place, entry):
        if earlier.pid is None:
            continue
        _, is_piece, body = earlier.text.partition(_PIECE)
        if not is_piece:
            break
        pieces.insert(0, earlier)
        if body.startswith("OpType:"):
            return pieces if len(pieces) > 1 and body[:400] == text[:400] else []
    return []


def _with_pasted_lines(place: Place, text: str) -> tuple[str, list[Entry]]:
    more: list[Entry] = []
    for later in islice(place.after(), _MOST_PASTED_LINES):
        entry = read_entry(later)
        line = entry.text
        if not line.strip():
            continue
        part = _PART.match(line) or _PART.match(line, read_prefix(line).length)
        restarts = "OpType:" in text and _START.search(line)
        if entry.level or restarts or not (part or _WRAPPED.search(line) or _in_attrs(later, text)):
            break
        if not part and text.rstrip().endswith(("isConst = 0", '"')) and "putDesc" not in line:
            break  # a whole call with no attrs, followed by the program's own output
        line = line[part.start(1) :] if part else line
        text += f" {line}" if part or _WORD_WRAP.match(text[-1:] + line[:1]) else line
        more.append(entry)
        if is_closed(text):
            break
    return text, more


def _in_attrs(place: Place, text: str) -> bool:
    """Whether a line of plain words lies inside the attrs, as a string's line breaks put it."""
    if "Attr: {" not in text:
        return False
    for later in islice(place.after(), _MOST_STRING_LINES):
        if find_header(later.text) or _START.search(later.text):
            break
        if is_closed(text + later.text):
            return True
    return False
