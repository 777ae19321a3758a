"""What one run comes down to: its failures, where it began, and how each rank fared."""

from typing import NamedTuple

from logscope.candidates import Candidate
from logscope.findings import Rank
from logscope.ranks.identities import RankIdentities


class Verdict(NamedTuple):
    candidates: list[Candidate]
    root_ranks: list[int]
    ranks: list[Rank]

    @property
    def failed(self) -> bool:
        return any(candidate.severity == "error" for candidate in self.candidates)


def with_launchers_root(verdict: Verdict, identities: RankIdentities) -> Verdict:
    """If the ranks' own lines name no root rank, take the one that torchrun saw fail first."""
    if verdict.root_ranks or not verdict.failed:
        return verdict
    first = verdict.candidates[0]
    file = first.root.event.file
    rank = identities.first_to_fail.get(file)
    others_failed = any(one.state != "silent" and one.rank != rank for one in verdict.ranks)
    if rank is None or others_failed or first.count > 1 or first.waits:
        return verdict
    first.notes["ranks.started"] = {"ranks": str(rank), "place": ""}
    return verdict._replace(root_ranks=[rank])
