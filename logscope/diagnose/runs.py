"""Group processes into runs, and choose among them. CANN never cleans up after a process."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from logscope.diagnose.processes import SLACK_SECONDS, Process, Span
from logscope.parse.times import seconds

# A log that CANN did not name may keep another clock, or another zone.
_STRAY_SECONDS = 24 * 3600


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
    def pids(self) -> list[int]:
        return sorted({process.pid for process in self.processes if process.pid})


class Choice(NamedTuple):
    """Which runs to diagnose; by default the newest."""

    all_runs: bool = False
    pids: Collection[int] = ()
    since: str = ""
    as_one: bool = False  # the input is one run, whatever its times say

    def among(self, runs: list[Run]) -> list[Run]:
        if not (self.all_runs or self.pids or self.since):
            return runs[:1]
        recent = (run for run in runs if run.last >= self.since)
        return [run for run in recent if not self.pids or set(self.pids) & set(run.pids)]


def split_runs(
    processes: list[Process], communicators: Mapping[str, set[str]], loose: list[Span]
) -> list[Run]:
    """Newest first. Processes belong together if they overlap in time or share a communicator."""
    runs: list[Run] = []
    for process in sorted((p for p in processes if p.first), key=lambda p: p.first):
        if not runs or seconds(process.first) > seconds(runs[-1].last) + SLACK_SECONDS:
            runs.append(Run())
        runs[-1].processes.append(process)
        runs[-1].add(process.files, process.first, process.last)
    runs = _join(runs, communicators)
    runs.sort(key=lambda run: run.last, reverse=True)
    for span in loose if runs else ():
        if span.last and seconds(span.last) + _STRAY_SECONDS < seconds(runs[0].first):
            overlapping = (r for r in runs if r.first <= span.last and span.first <= r.last)
            if not (run := next(overlapping, None)):
                runs.append(run := Run())
            run.add([span.file], span.first, span.last)
    return sorted(runs, key=lambda run: run.last, reverse=True)


def _join(runs: list[Run], communicators: Mapping[str, set[str]]) -> list[Run]:
    joined: list[tuple[Run, set[str]]] = []
    for run in runs:
        names = {name for file in run.files for name in communicators.get(file, ())}
        for other, others in [pair for pair in joined if pair[1] & names] if names else ():
            joined.remove((other, others))
            run.take(other)
            names |= others
        joined.append((run, names))
    return [run for run, _ in joined]
