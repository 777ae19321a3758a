"""How far each host's clock is from the job's."""

from collections import defaultdict

from logscope.parse.times import seconds
from logscope.ranks.identities import is_unique
from logscope.ranks.members import Member

_SMALLEST_SKEW_SECONDS = 2


def estimate_skews(members: list[Member]) -> None:
    """Set each member's skew, given that a communicator's set-up ends at once for all its ranks."""
    joined: defaultdict[str, dict[Member, float]] = defaultdict(dict)
    for member in members:
        for name, time in member.identity.joined.items():
            if time and is_unique(name):
                joined[name][member] = seconds(time)
    by_host: defaultdict[str, list[float]] = defaultdict(list)
    hosts_in: defaultdict[str, set[str]] = defaultdict(set)
    for member, moment in max(joined.values(), key=len, default={}).items():
        by_host[host := member.identity.host or member.machine].append(moment)
        hosts_in[member.machine].add(host)
    moments = {host: sorted(found)[len(found) // 2] for host, found in by_host.items()}
    reference = sorted(moments.values())[len(moments) // 2] if moments else 0
    for member in members:
        host, beside = member.identity.host, hosts_in[member.machine]
        if host not in moments:  # it is on the host whose log root it shares
            host = min(beside) if len(beside) == 1 else member.machine
        skew = moments.get(host, reference) - reference
        member.skew = skew if abs(skew) >= _SMALLEST_SKEW_SECONDS else 0
