"""Who waited for whom."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from logscope.knowledge import Match
from logscope.ranks.members import Member, reported_rank

_OPERATION = {
    "collective": re.compile(r"\btag[\[:]([A-Za-z]{4,})|OpType=(\w+)"),
    "index": re.compile(r"\b(?:index\[|opIndex:|SeqNum=)(\d{1,20})"),
    "count": re.compile(r"\bcount[\[:](\d+)"),
}


class Edge(NamedTuple):
    waiter: Member
    match: Match
    peer: Member | None  # None if its logs were not supplied
    peer_rank: int | None


class WaitGraph:
    def __init__(self, members: list[Member]) -> None:
        self.members = members
        self.by_rank = {member.rank: member for member in members if member.rank is not None}
        self.size = max(member.size for member in members)
        self._by_ip = {m.identity.device_ip: m for m in members if m.identity.device_ip}
        self._by_device = {(m.identity.host, m.device): m for m in members if m.identity.host}
        self._by_place = {
            (name, rank): member
            for member in members
            for name, (rank, _) in member.identity.places.items()
        }
        self.missing = [rank for rank in range(min(self.size, 1 << 20)) if rank not in self.by_rank]
        self.edges = {member: list(self._edges_of(member)) for member in members if member.waits}

    def all_edges(self) -> Iterator[Edge]:
        return (edge for edges in self.edges.values() for edge in edges)

    def peers(self, member: Member) -> list[Member]:
        edges = [] if member.own else self.edges.get(member, [])
        return list(dict.fromkeys(edge.peer for edge in edges if edge.peer))

    def at(self, host: str, device: str) -> Member | None:
        return self._by_device.get((host, device))

    def in_group(self, name: str, size: int, rank: int) -> Member | None:
        """The member with that rank in the communicator.

        A smaller group's ranks are not the job's.
        """
        of_the_job = self.by_rank.get(rank) if size >= self.size else None
        return (self._by_place.get((name, rank)) if name else None) or of_the_job

    def _edges_of(self, waiter: Member) -> Iterator[Edge]:
        # Within one rank's failure a number means one peer, whatever address a later line gives.
        by_number: dict[str, tuple[Member | None, int | None]] = {}
        for match in waiter.waits:
            if any(name.startswith("peer_") for name in match.facts):
                peer, rank = self._find(waiter, match.facts)
                if peer and "peer_rank" in match.facts:
                    peer, rank = by_number.setdefault(match.facts["peer_rank"], (peer, rank))
                # With every rank here, an unknown place belongs to another job.
                stray = kind(match) == "heartbeat" and self.size and not self.missing
                if peer is not waiter and (peer or not stray):
                    yield Edge(waiter, match, peer, peer.rank if peer else rank)

    def _find(self, waiter: Member, facts: Mapping[str, str]) -> tuple[Member | None, int | None]:
        """An address is the same in every communicator, so it is tried before a rank number."""
        host, device = facts.get("peer_host", ""), facts.get("peer_device", "")
        peer = self.at(host, device) or self._by_ip.get(facts.get("peer_device_ip", ""))
        if device and not host:
            neighbours = (member for member in self.members if member.shares_host_with(waiter))
            peer = next((member for member in neighbours if member.device == device), None)
        if peer or "peer_rank" not in facts:
            return peer, None
        rank, name = int(facts["peer_rank"][:9]), communicator_of(waiter)
        size = waiter.identity.places[name][1] if name else self.size
        return self.in_group(name, size, rank), rank if size >= self.size else None

    def upstream(self, ends: list[Member]) -> list[list[Member]]:
        """Layers of members: `ends`, then the members that waited for them, and so on."""
        waiters: dict[Member, list[Member]] = {}
        for member in self.edges:
            for peer in self.peers(member):
                waiters.setdefault(peer, []).append(member)
        layers, seen = [ends], set(ends)
        while layer := [
            waiter
            for waiter in dict.fromkeys(w for end in layers[-1] for w in waiters.get(end, []))
            if waiter not in seen
        ]:
            seen.update(layer)
            layers.append(layer)
        return layers

    @cached_property
    def cycle(self) -> list[Member]:
        """A ring of waits; of several, the one that holds up the most ranks."""
        stuck = set(self.edges)
        ends = [member for member in self.members if not self.peers(member)]
        leaving = {member for layer in self.upstream(ends) for member in layer}
        cycles: list[list[Member]] = []
        for start in self.edges:
            path: dict[Member, None] = {}
            member = start
            while member in stuck and member not in leaving:
                stuck.remove(member)
                path[member] = None
                member = self.peers(member)[0]
            if member in path:
                cycles.append(list(path)[list(path).index(member) :])
        return max(cycles, key=lambda ring: sum(map(len, self.upstream(ring))), default=[])


def kind(match: Match) -> str:
    return match.rule.waits if match.rule else ""


def communicator_of(member: Member) -> str:
    """The communicator that the member's failure names, or else the largest that fits its rank."""
    places, reported = member.identity.places, reported_rank(member)
    text = "\n".join(match.event.text for match in member.cascade)
    named = max((name for name in places if name in text), key=len, default="")
    fitting = (name for name in places if places[name][0] == reported)
    return named or max(fitting, key=lambda name: places[name][1], default="")


def operation_of(member: Member) -> dict[str, str]:
    """Which collective it was in, as far as its failure says."""
    text = "\n".join(match.event.text for match in member.cascade)
    found = {name: pattern.search(text) for name, pattern in _OPERATION.items()}
    return {name: next(filter(None, match.groups())) for name, match in found.items() if match}
