"""Remember harmless lines, since a console repeats them with only the time changed."""

import re

_CLOCK = re.compile(rb":\d\d:\d\d[\d.,]*")
_MOST_LINES, _LONGEST_LINE = 10_000, 1000


class DullLines:
    """Lines that held a trigger but matched nothing, so their repeats need no parsing."""

    def __init__(self) -> None:
        self._wordings: set[bytes] = set()

    def add(self, text: str) -> None:
        if len(self._wordings) >= _MOST_LINES:
            self.clear()
        if len(text) <= _LONGEST_LINE:
            self._wordings.add(_CLOCK.sub(b":", text.encode()))

    def holds(self, line: bytes) -> bool:
        return bool(self._wordings) and _CLOCK.sub(b":", line) in self._wordings

    def clear(self) -> None:
        self._wordings.clear()
