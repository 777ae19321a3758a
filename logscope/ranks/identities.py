"""Watch for the lines in which a process says who it is, and what it saw of the others."""

import re
from collections import defaultdict

import stringzilla

from logscope.parse import Event, parse_alone
from logscope.scan.watch import Page, Place

Writer = tuple[str, str, int | None]  # file, stream, pid

_MOST_COMMUNICATORS = 512
_MOST_NOTICES = 16
_TAIL_BYTES = 1 << 14
_N = r"(\d{1,9})"
_ID = r"(?:identifier|information is group:)\[([^\]]+)\]"
_RANK = rf"\b(?:rank|rankId|userRank)\[{_N}\]"
_SIZE = rf"\b(?:rankNum|ranks|totalRanks|rankSize)\[{_N}\]"
# `host ip[...]` is the rendezvous host, not this one.
_HOST = r"\b(?:server|serverId|hostIp)\[([^\]%]+)"
_CALLER = rf"\[(?:INFO|EVENT)\] HCCL\({_N},.*\blocalRank\[{_N}\]"
_HEARTBEAT = r"rank \[([^\]/%]+)[^\]/]*/(\d+)\] status\[(?:LOST|STUCK)\]"


class Identity:
    def __init__(self) -> None:
        self.places: dict[str, tuple[int, int]] = {}  # by communicator: rank and size
        self.joined: dict[str, str] = {}  # when each communicator was set up
        self.host = self.device = self.logical_device = self.device_ip = self.tls = ""
        self.timeouts: dict[str, int] = {}
        self.latest = "", "", 0  # the time, name and size of the last communicator it named
        self.resumed = ""  # when it last resumed or restarted; earlier errors are over
        self.heartbeats: list[tuple[Event, str, str]] = []  # host and device
        self.connected: set[int] = set()  # the ranks that reached its rendezvous server
        self.local_rank: int | None = None  # its highest `localRank` in any collective
        self.announced: tuple[str, int] | None = None  # a communicator whose rank comes next

    def take(self, other: "Identity") -> None:
        for name in ("host", "device", "logical_device", "tls"):
            setattr(self, name, getattr(self, name) or getattr(other, name))
        if other.places:  # a file may hold stray lines of other processes
            self.device_ip = self.device_ip or other.device_ip
        if other.local_rank is not None:
            self.local_rank = max(self.local_rank or 0, other.local_rank)
        self.latest = max(self.latest, other.latest)
        self.places = other.places | self.places
        self.joined = other.joined | self.joined
        self.timeouts |= other.timeouts
        self.resumed = max(self.resumed, other.resumed)
        self.heartbeats += other.heartbeats
        self.connected |= other.connected

    @property
    def world(self) -> str | None:
        """The largest communicator, which stands for the whole job."""
        return max(self.places, key=lambda name: self.places[name][1], default=None)


def is_unique(communicator: str) -> bool:
    """Names such as `group_name_3` recur in every job; one that ends in its start time does not."""
    return bool(re.search(r"_\d{13,}$", communicator))


class RankIdentities:
    gates = ("rankNum[", "Entry-HcclCommInit", "Key Info]", "status[LOST]", "HcclCommResume")
    triggers = (
        *gates,
        *("totalRanks[", "groupRank information", "RankID:", "_TIMEOUT set by", "TLS SWITCH ("),
        *("status[STUCK]", "connected rankinfo", "(local_rank: ", "closing signal"),
        *("attr init success", "[Nic]Listen on"),
    )

    def __init__(self) -> None:
        self.identities: defaultdict[Writer, Identity] = defaultdict(Identity)
        self.by_local_rank: dict[tuple[str, int], int] = {}  # from torchrun's summary in a file
        self.first_to_fail: dict[str, int] = {}  # by file: the rank under "Root Cause"
        self.stopped_workers: set[str] = set()  # files in which a launcher stopped live workers

    def skim(self, page: Page) -> None:
        """Every collective may name its caller, so only the last few of a block are read."""
        tail = max(len(page.data) - _TAIL_BYTES, 0)
        if not stringzilla.contains(page.data, b"localRank[", tail):
            return
        found = [tail + at.start() for at in re.finditer(rb"localRank\[", page.data[tail:])]
        for place in page.places(found[-_MOST_NOTICES:]):
            if called := re.match(_CALLER, place.text):
                identity = self.identities[place.file, "", int(called[1])]
                identity.local_rank = max(identity.local_rank or 0, int(called[2]))

    def see(self, place: Place) -> None:
        for event in parse_alone(place.file, place.number, place.text):
            text, writer = event.text, (event.file, event.stream, event.pid)
            if "attr init success" in text:
                if writer in self.identities and self.identities[writer].places:
                    self.identities[writer] = Identity()  # a new process has reused the pid
                    self.identities[writer].resumed = event.time
            elif "closing signal" in text:
                self.stopped_workers.add(event.file)
            elif summary := re.search(rf"rank +: {_N} \(local_rank: {_N}", text):
                self.by_local_rank[event.file, int(summary[2])] = int(summary[1])
                self.first_to_fail[event.file] = int(summary[1])  # the root cause is listed last
            else:
                if writer in self.identities and _is_another(event, self.identities[writer]):
                    earlier = event.file, f"{event.stream} line {event.line}", event.pid
                    self.identities[earlier] = self.identities.pop(writer)
                _read(event, self.identities[writer])


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""


def _is_another(event: Event, identity: Identity) -> bool:
    """Logs of several hosts, joined into one file, can have one pid for two ranks."""
    name, rank = _first(_ID, event.text), _first(_RANK, event.text)
    joins = "SetupAgent" in event.text and name in identity.joined and is_unique(name)
    return joins and rank not in ("", str(identity.places[name][0]))


def _read(event: Event, identity: Identity) -> None:
    text = event.text
    if heartbeat := re.search(_HEARTBEAT, text):
        if len(identity.heartbeats) < _MOST_NOTICES:
            identity.heartbeats.append((event, heartbeat[1], heartbeat[2]))
    elif "connected rankinfo" in text:
        identity.connected |= set(map(int, re.findall(r"\[(\d{16})\]", text)))
    elif setting := re.search(rf"HCCL_(\w+)_TIMEOUT set by \w+ to \[{_N}", text):
        identity.timeouts[setting[1]] = int(setting[2])
    elif "TLS SWITCH" in text:
        identity.tls = _first(r"TLS SWITCH \((\d+)", text)
    elif "[Nic]Listen on" in text:  # a Vnic's address recurs on every host
        identity.device_ip = identity.device_ip or _first(r"Listen on ip\[([^\]]+)", text)
    elif "HcclCommResume" in text:
        identity.resumed = event.time if re.search("Resume:? ?success", text) else identity.resumed
    elif torch := re.search(rf"Device:(-?\d+), RankID:{_N}", text):
        identity.logical_device = identity.logical_device or torch[1].removeprefix("-1")
        identity.places.setdefault("", (int(torch[2]), 0))
    else:
        _read_membership(event, identity)


def _read_membership(event: Event, identity: Identity) -> None:
    text = event.text
    name, rank, size = _first(_ID, text), _first(_RANK, text), int(_first(_SIZE, text) or 0)
    if "[Communicator Key Info]" in text:
        identity.announced = name, size
    elif "[LocalRank Key Info]" in text and identity.announced:
        name, size = identity.announced
    if not (rank and size and int(rank) < size):
        return
    name = name or "hccl_world_group"
    identity.latest = event.time, name, size
    if len(identity.places) < _MOST_COMMUNICATORS or event.level == "error":
        identity.places[name] = int(rank), size
        if re.search(r"SetupAgent|RootInfo\w* success", text) and event.level != "error":
            identity.joined[name] = event.time
    identity.host = identity.host or _first(_HOST, text)
    identity.device = identity.device or _first(rf"\b(?:phydevId|devicePhyId|device)\[{_N}", text)
    logical = _first(rf"\b(?:logicDevId|deviceLogicId)\[{_N}", text)
    identity.logical_device = identity.logical_device or logical
    identity.device_ip = identity.device_ip or _first(r"deviceIp\[([^\]]+)", text)
