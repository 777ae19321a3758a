"""The rank, the host and the clock of each of a run's files."""

import re
from collections import defaultdict
from collections.abc import Iterator

from logscope.parse.filenames import host_folder, is_cann_log, rank_in_path
from logscope.ranks.group import RankGroup
from logscope.ranks.members import Member, Origin


def origins_of(runs: list[tuple[RankGroup, set[str]]]) -> dict[str, Origin]:
    """Each file's origin.

    By default, the rank is from its name, the host and clock from its folder.
    """
    writers: defaultdict[str, list[Member]] = defaultdict(list)
    in_folder: dict[str, list[Member]] = {}  # of the latest run that has ranks there
    found = {}
    for group, _ in runs:
        own: defaultdict[str, list[Member]] = defaultdict(list)
        for file, member in group.writers():
            writers[file].append(member)
            if member.rank is not None:
                own[_host_path(member.machine)].append(member)
        in_folder |= own
    by_folder = len(set(map(host_folder, in_folder))) > 1
    for group, files in runs:
        skews = {one.rank: one.skew for one in group.members if one.identity.joined}
        for file in files:
            rank = _rank_of(file, writers[file])
            folder = next((path for path in _folders_above(file) if path in in_folder), "")
            beside = [one for one in writers[file] if one.identity.joined]
            beside = beside or in_folder.get(folder, [])
            hosts = {one.identity.host for one in beside} - {""}
            clocks = {one.skew for one in beside if one.identity.joined}
            host = host_folder(folder) if by_folder else hosts.pop() if len(hosts) == 1 else ""
            skew = skews.get(rank, clocks.pop() if len(clocks) == 1 else 0)
            found[file] = Origin(rank, host, skew)
    return found


def _rank_of(file: str, writers: list[Member]) -> int | None:
    """One rank's labelled errors in a console do not make all of its lines that rank's."""
    ranks = {one.rank for one in writers}
    is_own = is_cann_log(file) or all(one.identity.joined for one in writers)
    rank = ranks.pop() if len(ranks) == 1 and is_own else None
    return rank_in_path(file) if rank is None else rank


def _host_path(root: str) -> str:
    name = host_folder(root)
    return root[: root.rindex(name) + len(name)] if name else ""


def _folders_above(file: str) -> Iterator[str]:
    """The nearest first."""
    return (file[: slash.start()] for slash in reversed(list(re.finditer("[/!]", file))))
