"""Empty the tracebacks that a block keeps repeating, so that Python follows only a few of each."""

import re
from collections.abc import Hashable
from itertools import pairwise

import stringzilla

from logscope.scan.repeats import DIGITS, RETURN_CODE

_START = b"Traceback (most recent call last):"
_FEWEST = 32  # a block with fewer tracebacks is left as it is
# The last few of each stay, with the lines that show whether the process outlived them.
_FIRST_KEPT, _LAST_KEPT = 2, 5
_LONGEST_REST = 2000
_WRITER = re.compile(rb"(?:rank|default|pid=)\d+|^\n\d+:")
# CANN's records and a runner's verdicts differ in numbers that matter.
_NEVER_EMPTIED = re.compile(rb"\):20|FAIL|\[FUNC:")

Counted = list[tuple[int, int, int]]  # a passage's start and end, and how many it stands for


def without_repeats(data: bytes) -> tuple[bytes, Counted]:
    """Blank the repeated passages, keeping line numbers.

    A passage runs from one traceback to the next.
    """
    if stringzilla.count(data, _START) < _FEWEST:
        return data, []
    marks = [found.start() for found in re.finditer(re.escape(_START), data)]
    starts = [data.rfind(b"\n", 0, at) for at in marks]
    alike: dict[Hashable, list[int]] = {}
    for number, (start, end) in enumerate(pairwise(starts)):
        if 0 <= start < end:
            alike.setdefault(_key(data, start, marks[number], end) or number, []).append(number)
    emptied: set[int] = set()
    stands_for: dict[int, int] = {}
    for numbers in alike.values():
        if middle := numbers[_FIRST_KEPT:-_LAST_KEPT]:
            emptied.update(middle)
            stands_for[numbers[_FIRST_KEPT - 1]] = len(middle) + 1
    parts: list[bytes] = []
    counted, size, done = [], 0, 0
    for number in sorted(emptied | stands_for.keys()):
        start, end = starts[number : number + 2]
        size += start - done
        part = b"\n" * data.count(b"\n", start, end) if number in emptied else data[start:end]
        parts += data[done:start], part
        counted += [(size, size + len(part), stands_for[number])] if number in stands_for else []
        size, done = size + len(part), end
    return b"".join([*parts, data[done:]]), counted


def _key(data: bytes, start: int, mark: int, end: int) -> Hashable:
    """A key that is equal for repeats, or None for a passage that must be kept.

    It holds the writer, the outermost frame, the text from the exception on without its digits, and
    any return code.
    """
    if (last_frame := data.rfind(b'  File "', mark, end)) < 0:
        return None
    first_frame = data.find(b'  File "', mark, end)
    width, at = mark - start, data.find(b"\n", last_frame, end)
    while at >= 0 and data.startswith(b"    ", at + width):  # its source, and carets
        at = data.find(b"\n", at + 1, end)
    if at < 0 or end - at > _LONGEST_REST or _NEVER_EMPTIED.search(rest := data[at:end]):
        return None
    entry = data[first_frame : data.find(b"\n", first_frame)].rpartition(b" ")[2]
    outermost = entry if entry[:1] in b"<_" else b""
    code = (b"ode" in rest or b"ret" in rest or b"esult" in rest) and re.search(RETURN_CODE, rest)
    prefix = data[start:mark]
    writer = width > 1 and (*_WRITER.findall(prefix), prefix.translate(None, DIGITS))
    return writer, outermost, rest.translate(None, DIGITS), code and code[1]
