"""Watch logs for op models and refused calls, at no cost to a log that has none."""

from functools import cached_property
from typing import TYPE_CHECKING

from logscope.parse.unwrap import unwrap
from logscope.scan.watch import Page, Place

if TYPE_CHECKING:
    from logscope.opmatch.entries import Entry
    from logscope.opmatch.gather import Gathered

_LONGEST_PASTE = 1 << 16
_START = "execute aclInit"
_MOST_HELD_STARTS = 1000


class OpLog:
    """Calls are far too many to parse, so a refusal looks back for its own."""

    gates = ("Register model", "Map::Insert")
    triggers = (
        *(*gates, "Map::Aging", "Map::AddMem", "The model is ", "Insert modeldef"),
        *(_START, "execute aclopSetModelDir", "No model is loaded"),
        *("fail from static map", "failed to match model", "must be static when executing"),
    )

    def __init__(self, every_call: bool = False) -> None:
        self._begun = False
        self._every_call = every_call
        self._held_starts: list[Entry] = []

    @cached_property
    def gathered(self) -> "Gathered":
        from logscope.opmatch.gather import Gathered

        self._begun = True
        gathered = Gathered()
        for entry in self._held_starts:
            gathered.note(entry)
        return gathered

    @property
    def used(self) -> bool:
        """Whether there is anything to replay; every ACL process logs that it started."""
        return self._begun and bool(self.gathered.models or self.gathered.refusals)

    def see(self, place: Place) -> None:
        text = place.text
        # A whole log in one field of another, or with only carriage returns between its lines.
        escaped = text.count("\\n") > 1 or ("\r" in text and text.count("):20") > 1)
        lines = [line for write in unwrap(text) for line in write] if escaped else []
        for one in place.unfolded(lines, self.triggers) if escaped else [place]:
            if self._can_hold(one):
                from logscope.opmatch.entries import read_entry

                self._held_starts.append(read_entry(one))
            else:
                self.gathered.see(one)

    def _can_hold(self, place: Place) -> bool:
        """Every plog has a start, and most have nothing else that needs the matcher imported."""
        if self._begun or len(self._held_starts) >= _MOST_HELD_STARTS:
            return False
        text = place.text
        return [one for one in self.triggers if one in text] == [_START]

    def skim(self, page: Page) -> None:
        """Index calls for browsing, or for the replay to judge where the log has no verdicts."""
        pasted = len(page.data) < _LONGEST_PASTE and b"aclOp =" in page.data
        if self._every_call or pasted or (self._begun and self.gathered.models):
            self.gathered.look_for_answers(page)
            if self._every_call or not self.gathered.answered:
                self.gathered.index_calls(page, compiles=self._every_call)
