"""What to say of a job's ranks."""

from logscope.findings import Rank
from logscope.parse.filenames import host_folder
from logscope.parse.times import iso
from logscope.ranks.blame import as_ranges
from logscope.ranks.members import Member
from logscope.ranks.waits import WaitGraph

_CHAIN_SHOWN = 8


def job_notes(
    culprits: list[Member], roots: list[int], victims: list[Member], graph: WaitGraph
) -> dict[str, dict[str, str]]:
    notes: dict[str, dict[str, str]] = {}
    if roots:
        first = culprits[0] if len(roots) == 1 and culprits else None
        parts = (
            {"host": first.identity.host, "device": first.device, "pid": first.pid} if first else {}
        )
        place = ", ".join(f"{name} {value}" for name, value in parts.items() if value)
        notes["ranks.started"] = {"ranks": as_ranges(roots), "place": place and f" ({place})"}
    waited = [m.rank for m in victims if m.rank is not None and m.rank not in roots]
    if waited:
        notes["ranks.waited"] = {"ranks": as_ranges(waited), "chain": _chain(culprits, graph)}
    if graph.missing and graph.edges:
        notes["ranks.missing"] = {"ranks": as_ranges(graph.missing), "size": str(graph.size)}
    return notes


def _chain(ends: list[Member], graph: WaitGraph) -> str:
    """The longest line of waits that leads to the ends, or out of the logs."""
    leaving = [edge.waiter for edge in graph.all_edges() if not edge.peer]
    layers = graph.upstream(ends or leaving[:1])
    depth = {member: n for n, layer in enumerate(layers) for member in layer}
    path, seen = layers[-1][:1] if len(layers) > 1 or not ends else [], set(ends)
    while path and path[-1] not in seen and (peers := graph.peers(path[-1])):
        seen.add(path[-1])
        path.append(min(peers, key=lambda peer: depth.get(peer, len(depth))))
    ranks = [member.rank for member in path]
    if path and not ends:
        ranks += [edge.peer_rank for edge in graph.edges.get(path[-1], []) if not edge.peer][:1]
    steps = ["?" if rank is None else str(rank) for rank in ranks]
    if len(steps) > _CHAIN_SHOWN:
        steps[2 : 3 - _CHAIN_SHOWN] = ["..."]
    return f" ({' -> '.join(steps)})" if len(steps) > 1 else ""


def public_rank(member: Member, graph: WaitGraph, by_folder: bool) -> Rank:
    peers = {edge.peer_rank for edge in graph.edges.get(member, [])}
    error = member.first_error.time if member.first_error else ""
    return Rank(
        rank=member.rank or 0,
        state="failed" if member.own else "waited" if member.first_error else "silent",
        host=member.identity.host,
        device=member.device,
        pid=member.pid,
        waited_for=sorted(rank for rank in peers if rank is not None),
        started=iso(member.first, -member.skew),
        first_error=iso(error, -member.skew),
        ended=iso(member.last, -member.skew),
        folder=host_folder(member.machine) if by_folder else "",
    )
