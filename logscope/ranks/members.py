"""The processes of one job, each with its rank and its first trouble."""

import re
from typing import NamedTuple

from logscope.knowledge import Match
from logscope.parse import Event
from logscope.parse.filenames import rank_in_path
from logscope.parse.prefixes import labelled_rank
from logscope.parse.times import seconds
from logscope.ranks.identities import Identity

# Where a failure's own lines give the reporter's rank.
_OWN_RANK = re.compile(
    r"role\[\d\] rank\[(\d{1,9})\]|device\[\d+\] rank\[(\d{1,9})\] get socket"
    r"|\|\s*[\da-fA-F.:]+\(\d+\)\s*\|(?:\s*\d+\s*\|)?\s*[\da-fA-F.:]+\((\d{1,9})\)"
    r"|localUserrank\[(\d{1,9})\]|\[Rank (\d{1,9})\] Watchdog"
)


class Origin(NamedTuple):
    """The rank, host and clock of the process that wrote a file."""

    rank: int | None = None
    host: str = ""
    skew: float = 0  # seconds by which its clock is ahead of the job's
    near: float = 0  # a moment of the job, for the times that give no year


class Member:
    def __init__(self, machine: str, pid: int | None) -> None:
        self.machine = machine  # the folder or file that its logs are in
        self.pid = pid
        self.identity = Identity()
        self.rank: int | None = None
        self.on_console = False
        self.first = self.last = ""
        self.skew = 0.0
        self.own: Match | None = None  # a failure of its own, if that came first
        self.waits: list[Match] = []
        self.cascade: list[Match] = []  # the lines around its waits
        self.first_error: Event | None = None

    @property
    def device(self) -> str:
        return self.identity.device or self.identity.logical_device

    @property
    def size(self) -> int:
        world = self.identity.world
        return 0 if world is None else self.identity.places[world][1]

    def clock(self, time: str) -> float | None:
        """Seconds on the job's common clock."""
        return seconds(time) - self.skew if time else None

    def shares_host_with(self, other: "Member") -> bool:
        hosts = self.identity.host, other.identity.host
        return hosts[0] == hosts[1] if all(hosts) else self.machine == other.machine


def _number(found: re.Match[str] | None) -> int | None:
    return int(next(filter(None, found.groups()))) if found else None


def reported_rank(member: Member) -> int | None:
    """Its rank in the communicator that failed."""
    found = (_OWN_RANK.search(match.event.text) for match in member.cascade)
    return _number(next(filter(None, found), None))


def settle_rank(member: Member, file: str) -> None:
    """Set the rank from the process's own lines, a label, its failure's lines or its file name."""
    identity, error = member.identity, member.first_error
    stated = None if identity.world is None else identity.places[identity.world][0]
    labelled = labelled_rank(error) if error else None
    # A failure names only the communicator that it was in, which a label outranks.
    known = (stated, labelled) if identity.joined else (labelled, stated)
    ranks = (*known, reported_rank(member), rank_in_path(file))
    member.rank = next((rank for rank in ranks if rank is not None), None)
