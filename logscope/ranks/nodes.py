"""Beside a job's logs, a line of a node's own log counts only if it fits the job."""

import posixpath
import re
from collections.abc import Iterable

from logscope.candidates import Candidate
from logscope.findings import Rank
from logscope.parse.times import moment_in, seconds
from logscope.ranks.processes import Process, Span
from logscope.ranks.timeouts import DEFAULT_TIMEOUTS
from logscope.ranks.verdict import Verdict

_BEFORE_SECONDS, _AFTER_SECONDS = 60, 300  # a node notices some faults only after the job does
_SNAPSHOT = r"(?i)before(?=[^/]*$)"


def node_files(candidates: Iterable[Candidate], processes: list[Process]) -> set[str]:
    """The files that have a node's lines, and no sign of being a program's own output."""
    of_nodes, of_jobs = set(), {file for process in processes for file in process.files}
    for one in candidates:
        event = one.root.event
        if one.rule and one.rule.node:
            of_nodes.add(event.file)
        elif event.kind in ("exception", "report"):
            of_jobs.add(event.file)
    return of_nodes - of_jobs


def compare_snapshots(candidates: list[Candidate], files: set[str]) -> None:
    """With npu-smi's output from before and after a job, only what is new belongs to the job."""
    for before in (file for file in files if re.search(_SNAPSHOT, file)):
        if (after := re.sub(_SNAPSHOT, "after", before)) not in files:
            continue
        earlier = [one for one in candidates if one.root.event.file == before]
        for one in earlier:
            one.demote("host.before")
        for one in (one for one in candidates if one.root.event.file == after):
            is_new = not any(_shows(other, one) for other in earlier)
            one.notes["host.new" if is_new else "host.standing"] = {}


def _shows(earlier: Candidate, later: Candidate) -> bool:
    """Whether it is the same fault, with no higher a count."""
    before, after = dict(earlier.root.facts), dict(later.root.facts)
    counts = [int(facts.pop("count", "0")[:18]) for facts in (before, after)]
    return earlier.rule is later.rule and before == after and counts[1] <= counts[0]


class JobPlace:
    """Where and when a job ran."""

    def __init__(self, verdict: Verdict, processes: list[Process], spans: list[Span]) -> None:
        self._verdict = verdict
        self._processes = processes
        self._files = [span.file for span in spans]
        times = [seconds(time) for span in spans for time in (span.first, span.last)]
        times += (
            moment_in(one.root.event.text) for one in verdict.candidates if not one.from_device
        )
        self._start, self._end = min(filter(None, times), default=0), max(times, default=0)

    def with_node_faults(self, candidates: list[Candidate]) -> Verdict:
        """`candidates` come likeliest first."""
        verdict, lead = self._verdict, None
        for one in candidates:
            cleared = "host.cleared" in one.notes and one.category == "hardware"
            if one.severity == "error" or (cleared and one.is_known_cause and verdict.failed):
                if self._misfit(one) == "time":  # it may have come again
                    one.root = one.latest
                if misfit := self._misfit(one):
                    one.demote(f"host.other-{misfit}")
                else:
                    one.severity, lead = "error", lead or one
        if lead is None:
            return verdict._replace(candidates=verdict.candidates + candidates)
        lead.leads = True
        roots = [rank.rank for rank in self._ranks_hit_by(lead)] or verdict.root_ranks
        rest = [*verdict.candidates, *(one for one in candidates if one is not lead)]
        if verdict.failed and roots == (verdict.root_ranks or roots):
            lead.notes |= {k: v for k, v in rest[0].notes.items() if k.startswith("ranks.")}
        if len(roots) == 1:
            lead.more_facts["rank"] = str(roots[0])
            lead.notes.setdefault("ranks.started", {"ranks": str(roots[0]), "place": ""})
        if verdict.failed and (rest[0].waits or rest[0].category == "collective"):
            lead.absorb(rest.pop(0))
        return Verdict([lead, *rest], roots, verdict.ranks)

    def _misfit(self, one: Candidate) -> str:
        """What keeps the fault from being this job's, such as "host" or "time"; else empty."""
        facts, files = one.root.facts, self._on_host_of(one)
        if not (one.rule and one.rule.node):
            return "job"
        if files == set():
            return "host"
        pids, devices = self._pids(files), self._devices(files)
        if "pid" in facts and pids and facts["pid"] not in pids:
            return "pid"
        if "device" in facts and devices and facts["device"] not in devices:
            return "device"
        same_pid, same_device = facts.get("pid") in pids, facts.get("device") in devices
        if files is None and not same_pid:
            return "host"
        at = self._start and moment_in(one.root.event.text, near=self._start)
        if at and not self._start - _BEFORE_SECONDS <= at <= self._end + _AFTER_SECONDS:
            return "time"
        hit = self._ranks_hit_by(one)
        if at and not self._could_cause_failure(at, hit):
            return "time"
        roots = self._verdict.root_ranks
        if roots and not hit and not any(rank.rank in roots for rank in self._ranks_on(files)):
            return "job"  # the failure began on another host
        is_state = not moment_in(one.root.event.text) and "host.standing" not in one.notes
        timely = at or "host.new" in one.notes or (is_state and same_device)
        return "" if same_pid or (timely and self._verdict.failed) else "job"

    def _could_cause_failure(self, at: float, hit: list[Rank]) -> bool:
        """False for a fault after its rank gave up waiting, or long before the job failed."""
        moments = (seconds(one.root.event.time) for one in self._verdict.candidates[:1])
        if not (self._verdict.failed and (failed := next(moments, 0))):
            return True
        if any(rank.state == "waited" for rank in hit) and at > failed:
            return False
        ends = (moment_in(rank.ended) for rank in hit if rank.state == "silent")
        return at >= min([failed, *filter(None, ends)]) - DEFAULT_TIMEOUTS["EXEC"] - _AFTER_SECONDS

    def _on_host_of(self, one: Candidate) -> set[str] | None:
        """The job's files from the same host, going by folders; None if that does not tell."""
        folder, below = posixpath.dirname(one.root.event.file.replace("!", "/")), ""
        paths = {file: file.replace("!", "/") for file in self._files}
        while True:
            start = folder and folder.rstrip("/") + "/"
            inside = {
                file: path[len(start) :] for file, path in paths.items() if path.startswith(start)
            }
            if inside or not folder:
                break
            folder, below = ("", "") if folder == "/" else posixpath.split(folder)
        branches = {rest.partition("/")[0] for rest in inside.values()}
        if any(_unnumbered(branch) == _unnumbered(below) for branch in branches):
            return set()  # as when the fault is in `worker-2` and the job in `worker-1`
        roots = {process.root for process in self._processes if inside.keys() & process.files}
        return set(inside) if len(roots) < 2 else None

    def _pids(self, files: set[str] | None) -> set[str]:
        pids = {p.pid for p in self._processes if files is None or not files.isdisjoint(p.files)}
        writers = (one.writer for one in self._verdict.candidates)
        pids |= {pid for file, _, pid in writers if files is None or file in files}
        return {str(pid) for pid in pids if pid}

    def _ranks_on(self, files: set[str] | None) -> list[Rank]:
        pids = self._pids(files)
        return [rank for rank in self._verdict.ranks if not rank.pid or str(rank.pid) in pids]

    def _devices(self, files: set[str] | None) -> set[str]:
        named = (one.root.facts.get("device", "") for one in self._verdict.candidates)
        return ({rank.device for rank in self._ranks_on(files)} or set(named)) - {""}

    def _ranks_hit_by(self, one: Candidate) -> list[Rank]:
        facts, ranks = one.root.facts, self._ranks_on(self._on_host_of(one))
        by_pid = [rank for rank in ranks if str(rank.pid) == facts.get("pid")]
        hit = by_pid or [rank for rank in ranks if rank.device == facts.get("device")]
        # Pids recur across hosts, and then the one that the waits lead to is meant.
        return [rank for rank in hit if rank.rank in self._verdict.root_ranks] or hit[:1]


def _unnumbered(name: str) -> str:
    return re.sub(r"\d+", "0", name)
