"""What a good run printed too, whatever its times, pids and numbers."""

import re
from collections.abc import Hashable

from logscope.knowledge import Match

_MOST_KNOWN = 200_000
_VARYING = r"\w*\d\w*|/tmp/\S+|\s+"


def shape_of(text: str) -> str:
    return re.sub(_VARYING, "", text)


class Baseline:
    """Records the good run's messages while `learning`, and recognises them afterwards."""

    def __init__(self) -> None:
        self.learning = True
        self._known: set[Hashable] = set()

    def sets_aside(self, match: Match) -> bool:
        """Whether the good run printed this too.

        Never for a verdict, or a line that ended its process.
        """
        # An error code, and the values in a rule's title, are numbers that make it another error.
        named = [match.facts.get(name, "") for name in match.rule.key] if match.rule else []
        key = match.code, shape_of(match.event.message), *(n for n in named if not n[:1].isdigit())
        if self.learning and len(self._known) < _MOST_KNOWN:
            self._known.add(key)
        excusing = match.role in ("recovery", "detail")
        return key in self._known and not (self.learning or excusing or match.ends_process)
