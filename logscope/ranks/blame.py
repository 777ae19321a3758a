"""Find where a job's failure began when its ranks only waited."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from logscope.knowledge import Match
from logscope.ranks.members import Member
from logscope.ranks.timeouts import DEFAULT_TIMEOUTS, TIMED_WAITS
from logscope.ranks.waits import Edge, WaitGraph, communicator_of, kind, operation_of

_SOONEST_LOST_SECONDS = 10  # the heartbeat takes 30, and clocks differ
_ONE_SIDED = re.compile(r"(?i)send|recv|receive|alltoallv")


class Blame(NamedTuple):
    rule: str  # in messages/ranks.toml; empty to keep the line's own words
    ranks: list[int]
    members: list[Member]  # the blamed ranks whose logs were read, or the members of a cycle
    match: Match  # the line to point at
    facts: dict[str, str]


def blame(graph: WaitGraph) -> Blame | None:
    """Try each way to find the root rank, from the surest to the weakest."""
    named = (_absent_at_rendezvous, _reported_lost, _unreachable)
    steps = (*named, _end_of_waits, _silent, _odd_one_out, _unseen)
    return next(filter(None, (step(graph) for step in steps)), None)


def _on(rule: str, members: list[Member], match: Match, **facts: str) -> Blame:
    ranks = sorted(member.rank for member in members if member.rank is not None)
    return Blame(rule, ranks, members, match, facts)


def _absent_at_rendezvous(graph: WaitGraph) -> Blame | None:
    for member in graph.edges:
        for match in (match for match in member.waits if kind(match) == "ranks-missing"):
            _, name, size = member.identity.latest
            listed = re.findall(r"\d{1,9}", match.facts.get("missing_ranks", ""))
            connected = member.identity.connected
            unlisted = set(range(min(size, 1 << 20))) - connected if connected else set()
            ranks = sorted(set(map(int, listed)) or unlisted)
            here = [peer for rank in ranks if (peer := graph.in_group(name, size, rank))]
            if ranks and size >= graph.size:
                return Blame("rank-never-joined", ranks, here, match, {})
            if here:  # a smaller group numbers its ranks in its own way
                return _on("rank-never-joined", here, match)
    connected_ranks = _waiting_in(graph, "rendezvous")
    if connected_ranks and (cut_off := _waiting_in(graph, "root-unreachable")):
        return _on("rank-never-joined", cut_off, cut_off[0].waits[0])
    if len(graph.missing) == 1 and len(connected_ranks) == graph.size - 1 > 1:
        return Blame("rank-not-supplied", graph.missing, [], connected_ranks[0].waits[0], {})
    return None


def _waiting_in(graph: WaitGraph, *kinds: str) -> list[Member]:
    return [member for member in graph.edges if any(kind(match) in kinds for match in member.waits)]


def _reported_lost(graph: WaitGraph) -> Blame | None:
    """Blame the host and device that HCCL's heartbeat reports as lost or stuck."""
    reports = [
        (edge.waiter, edge.peer, edge.match)
        for edge in graph.all_edges()
        if kind(edge.match) == "heartbeat"
    ] + [
        (member, graph.at(host, device), Match(event))
        for member in graph.members
        for event, host, device in member.identity.heartbeats[:1]
    ]
    ring = graph.cycle
    votes: defaultdict[Member, list[tuple[Member, Match]]] = defaultdict(list)
    for reporter, peer, match in reports:
        if peer and (ring or not graph.peers(peer)) and not _gave_up_before(peer, reporter, match):
            votes[peer].append((reporter, match))

    def weight(peer: Member) -> tuple[bool, bool, bool, int]:
        said = " ".join(match.event.message.lower() for _, match in votes[peer])
        return not peer.waits, "error cqe" in said, "stuck" in said, len(votes[peer])

    most = max(map(weight, votes), default=None)
    lost = [peer for peer in votes if weight(peer) == most]
    # Ranks that report each other are alive, and the network between them is not.
    if not lost or (len(lost) > 1 and lost[0].waits):
        return None
    matches = [
        c if c.rule or not reporter.waits else reporter.waits[0] for reporter, c in votes[lost[0]]
    ]
    return _on("rank-lost", lost, min(matches, key=lambda match: not match.rule))


def _gave_up_before(peer: Member, reporter: Member, report: Match) -> bool:
    """Whether the peer timed out before the report.

    A rank that does so is reported lost as well.
    """
    if not peer.waits:
        return False
    left, reported = peer.clock(peer.waits[0].event.time), reporter.clock(report.event.time)
    return left is None or reported is None or reported - left > _SOONEST_LOST_SECONDS


def _unreachable(graph: WaitGraph) -> Blame | None:
    """Blame the peer that most of the unanswered RoCE transfers were sent to."""
    unanswered = [edge for edge in graph.all_edges() if kind(edge.match) == "roce"]
    pairs = {(edge.waiter, edge.peer) for edge in unanswered}
    for peer, n in Counter(peer for _, peer in pairs).most_common(1):
        if peer and n > 1 and n * 2 > len(pairs):
            match = next(edge.match for edge in unanswered if edge.peer is peer)
            return _on("rank-unreachable", [peer], match)
    return None


def _edges_without_roce(graph: WaitGraph) -> list[Edge]:
    """The edges without RoCE ones: an unanswered transfer may be the network's fault."""
    return [edge for edge in graph.all_edges() if kind(edge.match) != "roce"]


def _end_of_waits(graph: WaitGraph) -> Blame | None:
    awaited = {edge.peer: edge for edge in reversed(_edges_without_roce(graph)) if edge.peer}
    ends = [peer for peer in awaited if not graph.edges.get(peer)]
    if silent := [peer for peer in ends if not peer.waits]:
        return _on("rank-silent", silent, awaited[silent[-1]].match)
    if not ends or graph.cycle:
        return None
    # The last rank may be waiting too without naming a peer, so an odd one out is better evidence.
    odd = _silent(graph) or _odd_one_out(graph)
    reach = {end: sum(map(len, graph.upstream([end]))) for end in ends}
    most = max(reach.values())
    furthest = [end for end in ends if reach[end] == most]
    return odd if odd and odd.ranks else _on("rank-ends-waits", furthest, furthest[0].waits[0])


def _odd_one_out(graph: WaitGraph) -> Blame | None:
    ring = graph.cycle
    waiters = _waiting_in(graph, *TIMED_WAITS, "watchdog")
    if not ring and (len(waiters) < 2 or any(edge.peer is None for edge in graph.all_edges())):
        return None
    group = {m: communicator_of(m) or m.identity.world for m in (*ring, *waiters)}
    communicator = Counter(group[member] for member in ring or waiters).most_common(1)[0][0]
    peers = [member for member in waiters if group[member] == communicator]
    found = (
        _diverged(ring, peers) or _late(ring or peers) or _other_tls(graph.members, ring + peers)
    )
    return found or (Blame("ranks-in-cycle", [], ring, ring[0].waits[0], {}) if ring else None)


def _minority(members: list[Member], value: Callable[[Member], str]) -> list[Member] | None:
    """The members that differ from the majority; None if all agree, and empty for a tie."""
    values = {member: value(member) for member in members if value(member)}
    counts = Counter(values.values()).most_common(2)
    if len(counts) < 2:
        return None
    return [m for m in values if values[m] != counts[0][0]] if counts[0][1] > counts[1][1] else []


def _diverged(ring: list[Member], peers: list[Member]) -> Blame | None:
    operations = {member: operation_of(member) for member in (*ring, *peers)}
    if any(_ONE_SIDED.search(operation.get("collective", "")) for operation in operations.values()):
        return None  # there, the two sides differ by design
    # A rank that waits on the ring from a later collective has only run ahead.
    furthest = max((int(operations[m].get("index", -1)) for m in ring), default=-1)
    level = [m for m in peers if int(operations[m].get("index", furthest + 1)) <= furthest]
    for feature in ("collective", "index", "count"):

        def value(member: Member, feature: str = feature) -> str:
            text = operations[member].get(feature, "").lower()
            return text.removeprefix("hcom").replace("_", "").removesuffix("base")

        odd = _minority(ring or peers, value)
        if odd == []:
            odd = ring if feature == "collective" else _minority(peers, value)
        if odd := odd or _minority(level, value):
            groups: defaultdict[str, list[int | None]] = defaultdict(list)
            for member in dict.fromkeys((*odd, *(ring or peers))):
                groups[_describe(operations[member])].append(member.rank)
            calls = "; ".join(f"rank {as_ranges(ranks)}: {call}" for call, ranks in groups.items())
            return _on("ranks-diverged", odd, odd[0].waits[0], calls=calls, differs=feature)
    return None


def _describe(operation: dict[str, str]) -> str:
    details = (f"{name} {operation[name]}" for name in ("index", "count") if name in operation)
    return " ".join((operation.get("collective", "?"), *details))


def _late(members: list[Member]) -> Blame | None:
    """Blame a rank that began to wait only after the others had given up."""
    expired = {m: at for m in members if (at := m.clock(m.waits[0].event.time)) is not None}
    setting = TIMED_WAITS.get(kind(members[0].waits[0])) if members else None
    if not (expired and setting):
        return None
    timeouts = (m.identity.timeouts[setting] for m in members if setting in m.identity.timeouts)
    timeout, first = next(timeouts, DEFAULT_TIMEOUTS[setting]), min(expired.values())
    late = [member for member, at in expired.items() if at - first > timeout > 0]
    if not late or len(late) * 2 > len(expired):
        return None
    facts = {"seconds": f"{expired[late[0]] - first:.0f}", "timeout": str(timeout)}
    return _on("rank-late", late, late[0].waits[0], variable=f"HCCL_{setting}_TIMEOUT", **facts)


def _other_tls(members: list[Member], waiters: list[Member]) -> Blame | None:
    odd = _minority(members, lambda member: member.identity.tls) or _minority(waiters, _tls_in_row)
    linking = [member for member in waiters if kind(member.waits[0]) == "link"]
    if not (odd and linking):
        return None
    match = next((member.waits[0] for member in odd if member.waits), linking[0].waits[0])
    return _on("rank-tls-differs", odd, match)


def _tls_in_row(member: Member) -> str:
    rows = (re.search(r"\| *(ENABLE|DISABLE) *\|", match.event.text) for match in member.cascade)
    return next((row[1] for row in rows if row), "")


def _silent(graph: WaitGraph) -> Blame | None:
    """Blame the few ranks that logged no error, when the others only timed out."""
    silent = [member for member in graph.by_rank.values() if not member.first_error]
    inside = all(edge.peer and kind(edge.match) in TIMED_WAITS for edge in graph.all_edges())
    if silent and len(silent) <= len(graph.edges) and inside and not graph.cycle:
        return _on("rank-silent", silent, next(iter(graph.edges)).waits[0])
    return None


def _unseen(graph: WaitGraph) -> Blame | None:
    """Handle waits for a rank whose logs are missing.

    That rank may be waiting too, so it is blamed only if no other rank is missing.
    """
    leaving = [edge for edge in _edges_without_roce(graph) if not edge.peer]
    ranks = {edge.peer_rank for edge in leaving}
    if (len(graph.by_rank) < 2 and graph.size != 2) or not leaving or None in ranks:
        return None
    named = sorted(rank for rank in ranks if rank is not None)
    everyone = {*graph.by_rank, *named}
    # A console shows only the ranks that failed, so there a gap in their numbers is a silent rank.
    console = all(member.on_console for member in graph.by_rank.values())
    whole = set(range(graph.size or max(everyone) + 1)) == everyone
    if len(named) == 1 and whole and (graph.size or console):
        return Blame(
            "rank-silent" if console else "rank-not-supplied", named, [], leaving[0].match, {}
        )
    return Blame("rank-not-supplied", [], [], leaving[0].match, {"ranks": as_ranges(named)})


def as_ranges(ranks: list[int] | list[int | None], most: int = 8) -> str:
    """Format ranks as `0-3, 5`."""
    spans: list[list[int]] = []
    for rank in sorted({rank for rank in ranks if rank is not None}):
        if spans and spans[-1][1] == rank - 1:
            spans[-1][1] = rank
        else:
            spans.append([rank, rank])
    texts = [str(low) if low == high else f"{low}-{high}" for low, high in spans]
    return ", ".join(texts[:most]) + (", ..." if len(texts) > most else "") or "?"
