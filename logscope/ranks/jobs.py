"""Turn one run's candidates into a job's verdict: which rank began it, and who only waited."""

from logscope.candidates import Candidate
from logscope.knowledge import Match
from logscope.knowledge.checks import checks
from logscope.parse.filenames import host_folder
from logscope.ranks.blame import Blame, as_ranges, blame
from logscope.ranks.clocks import estimate_skews
from logscope.ranks.group import RankGroup
from logscope.ranks.members import Member
from logscope.ranks.summary import job_notes, public_rank
from logscope.ranks.verdict import Verdict
from logscope.ranks.waits import WaitGraph
from logscope.structure import Scope

_TOGETHER_SECONDS = 60  # the clocks of one job can differ by that much


def _in_time(moment: float | None, members: list[Member]) -> bool:
    """Whether `moment` came before the waits ran out, as far as the clocks can tell."""
    waits = (m.clock(m.waits[0].event.time) for m in members if m.waits and not m.own)
    expired = min(filter(None, waits), default=None)
    return not (moment and expired) or moment <= expired + _TOGETHER_SECONDS


class Job:
    def __init__(self, group: RankGroup, others_stopped: bool) -> None:
        self._group = group
        self._candidates = list(group.order)
        self._others_stopped = others_stopped  # the launcher stopped ranks that were still alive

    def verdict(self) -> Verdict:
        members = self._group.members
        if all(member.rank is None for member in members):
            return Verdict(self._candidates, [], [])
        estimate_skews(members)
        graph = WaitGraph(members)
        if culprits := self._failed_first(members):
            lead, roots = self._lead_with_own_failure(culprits, graph)
        elif graph.edges and not self._fails_outside_the_ranks():
            found = blame(graph)
            lead, roots = self._lead_with_waits(found, graph), found.ranks if found else []
            culprits = found.members if found else []
        else:
            lead, roots = None, []
        candidates = self._fold(lead, culprits, roots, graph) if lead else self._candidates
        for candidate in candidates:
            candidate.has_every_rank = len(graph.by_rank) >= max(graph.size, 2)
        by_folder = len({host_folder(machine) for machine in {m.machine for m in members}}) > 1
        ranks = [public_rank(one, graph, by_folder) for _, one in sorted(graph.by_rank.items())]
        return Verdict(candidates, roots, ranks)

    def _failed_first(self, members: list[Member]) -> list[Member]:
        """The members that failed first by themselves, if that was before the waits ran out."""
        failed = [member for member in members if member.own]
        candidates = {member: self._group.own_candidate(member) for member in failed}
        failed.sort(key=lambda member: self._group.order[candidates[member]])
        times = {
            m: at for m in failed if (at := m.clock(candidates[m].root.event.time)) is not None
        }
        if not failed:
            return []
        if len(times) == len(failed):
            first = min(times.values())
            if not _in_time(first, members):
                return []
            failed = [member for member in failed if times[member] <= first + _TOGETHER_SECONDS]
        return [m for m in failed if candidates[m].signature == candidates[failed[0]].signature]

    def _fails_outside_the_ranks(self) -> bool:
        """A chip's own log may hold the fault that every rank then waited on."""
        first = self._candidates[0]
        return first.from_device and first.category == "hardware"

    def _lead_with_own_failure(
        self, culprits: list[Member], graph: WaitGraph
    ) -> tuple[Candidate | None, list[int]]:
        lead = self._group.own_candidate(culprits[0])
        ranks = sorted(member.rank for member in culprits if member.rank is not None)
        # If all that we can see failed alike, none of them started it.
        others = set(graph.by_rank) - set(ranks) or self._others_stopped
        if not (ranks and others) or (not graph.edges and lead is not self._candidates[0]):
            if len(ranks) > 1:
                lead.notes["ranks.alike"] = {"ranks": as_ranges(ranks)}
            return (lead if graph.edges and len(graph.members) > 1 else None), []
        return lead, ranks

    def _lead_with_waits(self, found: Blame | None, graph: WaitGraph) -> Candidate | None:
        if not found:
            waiting = (
                candidate
                for candidate in self._candidates
                if candidate.waits and candidate.severity == "error"
            )
            return next(waiting, None) if len(graph.edges) > 1 else None
        if found.rule == "rank-silent" and (spoken := self._earlier_error(found.members, graph)):
            return spoken
        match = Match(found.match.event)
        match.rule, match.code = checks("ranks")[found.rule], found.match.code
        match.facts = found.match.facts | {"ranks": as_ranges(found.ranks)} | found.facts
        if found.rule == "ranks-in-cycle":
            match.facts["ranks"] = as_ranges([member.rank for member in found.members])
        return Candidate(match, Scope())

    def _earlier_error(self, awaited: list[Member], graph: WaitGraph) -> Candidate | None:
        """An awaited rank's error from before the waits ran out.

        Even a vague one means it is not silent.
        """
        errors = (
            (member, candidate) for member in awaited for candidate in self._group.errors[member]
        )
        for member, candidate in errors:
            telling = not (candidate.is_echo or candidate.follows_anything)
            if telling and _in_time(member.clock(candidate.root.event.time), graph.members):
                return candidate
        return None

    def _fold(
        self, lead: Candidate, culprits: list[Member], roots: list[int], graph: WaitGraph
    ) -> list[Candidate]:
        victims = [member for member in graph.members if member.first_error and not member.own]
        echoes = {candidate for member in victims for candidate in self._group.errors[member]}
        echoes |= {
            candidate
            for member in culprits
            for candidate in self._group.errors[member]
            if candidate.waits
        }
        for candidate in self._candidates:
            if candidate in echoes and candidate is not lead:
                lead.absorb(candidate)
        lead.consequences = [c for c in lead.consequences if c.event is not lead.root.event]
        lead.leads = True
        lead.notes = job_notes(culprits, roots, victims, graph) | lead.notes
        if len(roots) == 1:
            place = (
                {"host": culprits[0].identity.host, "device": culprits[0].device}
                if culprits
                else {}
            )
            known = {name: value for name, value in place.items() if value}
            lead.more_facts = {"rank": str(roots[0]), **known}
        return [lead, *(d for d in self._candidates if d not in echoes and d is not lead)]
