"""Empty the middle of a long streak of passing tests, so that Python never follows them."""

import re
from typing import NamedTuple

import stringzilla

_SHORTEST, _KEPT_LINES = 64, 4
_LINES_PER_TRIGGER = 4  # at most, in a block that is worth the pattern's time


class Streak(NamedTuple):
    trigger: str
    unit: str  # a pattern for the whole lines of one test that passed and printed nothing

    def emptied(self, data: bytes, lines: int) -> bytes:
        """The block with each streak's middle lines blanked, which keeps the line numbers."""
        count = stringzilla.count(data, self.trigger.encode())
        if count < max(_SHORTEST, lines // _LINES_PER_TRIGGER):
            return data
        return re.sub(rb"(?:\n(?:%b)\r?(?=\n)){%d,}" % (self.unit.encode(), _SHORTEST), _ends, data)


def _ends(streak: re.Match[bytes]) -> bytes:
    lines = streak[0].split(b"\n")
    head, tail = lines[: 1 + _KEPT_LINES], lines[-_KEPT_LINES:]
    return b"\n".join([*head, *[b""] * (len(lines) - len(head) - len(tail)), *tail])
