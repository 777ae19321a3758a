"""Group processes into runs, and choose among them. CANN never cleans up after a process."""

from bisect import bisect_right
from collections.abc import Collection
from typing import NamedTuple

from logscope.parse.times import seconds
from logscope.ranks.identities import is_unique
from logscope.ranks.processes import SLACK_SECONDS, Process, Seat, Span
from logscope.ranks.timeouts import DEFAULT_TIMEOUTS

# A log that CANN did not name may keep another clock, or another zone.
_STRAY_SECONDS = 24 * 3600
_SAME_JOB_SECONDS = 3600


class Run:
    def __init__(self) -> None:
        self.processes: list[Process] = []
        self.files: set[str] = set()
        self.first = self.last = ""

    def add(self, files: Collection[str], first: str, last: str) -> None:
        self.files.update(files)
        self.first, self.last = min(self.first or first, first), max(self.last, last)

    def take(self, other: "Run") -> None:
        self.processes += other.processes
        self.add(other.files, other.first, other.last)

    @property
    def seats(self) -> set[Seat]:
        return {seat for process in self.processes for seat in process.seats}

    @property
    def pids(self) -> list[int]:
        return sorted({process.pid for process in self.processes if process.pid})


class Choice(NamedTuple):
    """Which runs to diagnose."""

    all_runs: bool = False
    pids: Collection[int] = ()
    since: str = ""
    as_one: bool = False  # the input is one run, whatever its times say
    latest: bool = False  # no folder was named

    @property
    def is_default(self) -> bool:
        return not (self.all_runs or self.pids or self.since)

    def among(self, runs: list[Run]) -> list[Run]:
        if self.is_default and self.latest:
            return [run for run in runs if any(one.worked for one in run.processes)][:1] or runs[:1]
        if self.is_default and runs:  # a healthy step after a crash must not hide it
            since = seconds(runs[0].first) - _SAME_JOB_SECONDS
            return [runs[0], *(run for run in runs[1:] if seconds(run.last) >= since)]
        recent = (run for run in runs if run.last >= self.since)
        return [run for run in recent if not self.pids or set(self.pids) & set(run.pids)]


def split_runs(processes: list[Process], loose: list[Span]) -> list[Run]:
    """Newest first. Processes belong together if they overlap in time or share a communicator."""
    timed = sorted((one for one in processes if one.first), key=lambda one: one.alive_from)
    runs = _overlapping([one for one in timed if one.worked])
    # A process that only started up belongs to a run beside it, but ties no two together.
    starts, apart = [seconds(run.first) - SLACK_SECONDS for run in runs], []
    for idle in (one for one in timed if not one.worked):
        at = bisect_right(starts, seconds(idle.last)) - 1
        if at >= 0 and idle.alive_from <= seconds(runs[at].last) + SLACK_SECONDS:
            runs[at].processes.append(idle)
            runs[at].files.update(idle.files)
        else:
            apart.append(idle)
    runs = _join(sorted(runs + _overlapping(apart), key=lambda run: run.first))
    runs.sort(key=lambda run: run.last, reverse=True)
    for span in loose if runs else ():
        if span.last and seconds(span.last) + _STRAY_SECONDS < seconds(runs[0].first):
            overlapping = (r for r in runs if r.first <= span.last and span.first <= r.last)
            if not (run := next(overlapping, None)):
                runs.append(run := Run())
            run.add([span.file], span.first, span.last)
    return sorted(runs, key=lambda run: run.last, reverse=True)


def _overlapping(processes: list[Process]) -> list[Run]:
    runs: list[Run] = []
    for process in processes:
        if not runs or process.alive_from > seconds(runs[-1].last) + SLACK_SECONDS:
            runs.append(Run())
        runs[-1].processes.append(process)
        runs[-1].add(process.files, process.first, process.last)
    return runs


def _join(runs: list[Run]) -> list[Run]:
    joined: list[tuple[Run, set[str]]] = []
    for run in runs:
        if joined and _are_parts_of_one_job(joined[-1][0], run):
            run.take(joined.pop()[0])
        names = {name for name, _, _ in run.seats if is_unique(name)}
        for other, others in [pair for pair in joined if pair[1] & names] if names else ():
            joined.remove((other, others))
            run.take(other)
            names |= others
        joined.append((run, names))
    return [run for run, _ in joined]


def _are_parts_of_one_job(earlier: Run, later: Run) -> bool:
    """A communicator's name may recur in every job, but then so do its ranks."""
    groups = [{(name, size) for name, _, size in run.seats if size} for run in (earlier, later)]
    roots = [{process.root for process in run.processes} for run in (earlier, later)]
    longest_gap = DEFAULT_TIMEOUTS["EXEC"] if roots[0] & roots[1] else _STRAY_SECONDS
    near = seconds(later.first) - seconds(earlier.last) <= longest_gap
    return near and bool(groups[0] & groups[1]) and earlier.seats.isdisjoint(later.seats)
