"""What one run comes down to: its drafts, and for a job, where it began and how each rank fared."""

from typing import NamedTuple

from logscope.diagnose.drafts import Draft
from logscope.findings import Rank


class Verdict(NamedTuple):
    drafts: list[Draft]
    root_ranks: list[int]
    ranks: list[Rank]

    @property
    def failed(self) -> bool:
        return any(draft.severity == "error" for draft in self.drafts)
