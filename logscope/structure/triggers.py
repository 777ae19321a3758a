"""Which types of scope a line may concern, given what is open.

Lines that mark scopes are common in healthy logs, so most are sought only where they can matter.
"""

from collections.abc import Sequence
from functools import lru_cache

from logscope.literals import Literals
from logscope.structure.types import ScopeType

# A type is no longer followed after so many of its frequent lines with nothing else between them.
MOST_FREQUENT_LINES = 256


def spellings(triggers: Sequence[str]) -> list[str]:
    """For the scan, a message starts after a line end, a prefix, or the quote of a JSON string."""
    starts = (("\n", "\r", " ", '"') if one[0] == "\n" else (one[0],) for one in triggers)
    return [start + one[1:] for one, some in zip(triggers, starts, strict=True) for start in some]


def constant_triggers(types: Sequence[ScopeType]) -> list[str]:
    return spellings([one for type in types if not type.inside for one in type.triggers])


class Triggers:
    def __init__(
        self, types: Sequence[ScopeType], open_ids: frozenset[str], paused: frozenset[str]
    ) -> None:
        self._by_trigger: dict[str, set[int]] = {}
        more: dict[str, None] = {}
        for number, type in enumerate(types):
            if type.inside and type.inside not in open_ids:
                continue
            varying = [
                *(type.triggers if type.inside else ()),
                *(type.inner if type.id in open_ids else ()),
                *(type.frequent if type.id not in paused else ()),
            ]
            more |= dict.fromkeys(spellings(varying))
            for trigger in spellings([*type.triggers, *varying]):
                self._by_trigger.setdefault(trigger, set()).add(number)
        self.more = tuple(more)  # the triggers to seek in addition to `constant_triggers`
        self._literals = Literals(self._by_trigger)

    def numbers_in(self, text: str) -> set[int]:
        """The indexes in `types` of the scope types whose triggers the line holds."""
        found = self._literals.found_in(f"\n{text}")
        return {number for trigger in found for number in self._by_trigger[trigger]}


triggers_for = lru_cache(maxsize=256)(Triggers)
