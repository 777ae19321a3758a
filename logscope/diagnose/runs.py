"""Tell apart the runs whose logs lie in one folder. CANN never cleans up after a process."""

from typing import NamedTuple

from logscope.diagnose.episodes import seconds
from logscope.parse.filenames import is_host_log, writer_pid
from logscope.parse.records import record_times

# Processes of one job may start or end a moment apart.
_SLACK_SECONDS = 5
_ROTATION_BYTES = 19_000_000


class Lifetime(NamedTuple):
    first: str
    last: str
    file: str
    size: int


class Run:
    def __init__(self, first: str) -> None:
        self.first = self.last = first
        self.files: set[str] = set()

    def add(self, files: set[str], last: str) -> None:
        self.files |= files
        self.last = max(self.last, last)


def lifetime(file: str, size: int, head: str, tail: str) -> Lifetime | None:
    """When a host process wrote this file. A device keeps its own clock, so its files have none."""
    times = [*record_times(head), *record_times(tail)] if is_host_log(file) else []
    return Lifetime(min(times), max(times), file, size) if times else None


def split_runs(lifetimes: list[Lifetime], files: list[str]) -> list[Run]:
    """Runs, newest first: processes whose lifetimes overlap, with their device logs."""
    runs: list[Run] = []
    for process in _processes(lifetimes):
        if not runs or seconds(process.first) > seconds(runs[-1].last) + _SLACK_SECONDS:
            runs.append(Run(process.first))
        runs[-1].add(process.files, process.last)
    by_pid = {writer_pid(file): run for run in runs for file in run.files}
    for file in files:
        if not is_host_log(file) and (pid := writer_pid(file)) and pid in by_pid:
            by_pid[pid].files.add(file)
    return runs[::-1]


def _processes(lifetimes: list[Lifetime]) -> list[Run]:
    processes: list[Run] = []
    latest: dict[int | None, Run] = {}
    sizes: dict[tuple[int | None, str], int] = {}
    for life in sorted(lifetimes):
        pid = writer_pid(life.file)
        folder = (pid, life.file.rpartition("/")[0])
        # Containers reuse pids: a second file in a folder is a new process unless the first filled.
        reused = sizes.get(folder, _ROTATION_BYTES) < _ROTATION_BYTES
        if reused:
            sizes = {key: size for key, size in sizes.items() if key[0] != pid}
        if reused or pid not in latest:
            latest[pid] = Run(life.first)
            processes.append(latest[pid])
        latest[pid].add({life.file}, life.last)
        sizes[folder] = life.size
    return processes
