"""Tell apart the processes whose files lie in a log root. Pids recur, across hosts and restarts."""

import re
from collections import defaultdict
from typing import NamedTuple

from logscope.parse.filenames import LogName, read_name
from logscope.parse.times import seconds

SLACK_SECONDS = 5
_START_UP_SECONDS = 30
_ROTATION_BYTES = 19_000_000

Seat = tuple[str, int, int]  # communicator, rank and size


# Importing a framework or asking a tool for help logs _START_UP words, but no _WORK words.
_START_UP = (
    r"(?i)atrace|profiling|init|regist|struct|version|visible|count|socname"
    r"|level|dlopen|loadso|librar"
)
_WORK = (
    r"(?i)dev(?:ice)?_? ?(?:id)?[ =:\[]{1,3}\d|(?:set|open|reset) ?device|tsdopen|graph"
    r"|stream|model|\.om\b|\.onnx|kernel_?name|task_?id|rank|aclmdl|aclnn|aclop"
)
_IDLE_BYTES = 1 << 18


def shows_work(size: int, *texts: str) -> bool:
    text = "\n".join(texts)
    return size > _IDLE_BYTES or bool(re.search(_WORK, text)) or not re.search(_START_UP, text)


class Span(NamedTuple):
    """A file, and the times of its first and last records."""

    file: str
    size: int
    first: str
    last: str
    worked: bool = True  # as far as its ends show, its process used a device or a model


class Process:
    __slots__ = (
        "created", "files", "first", "has_start", "last", "pid", "root", "seats", "waited", "worked"
    )  # fmt: skip

    def __init__(self, name: LogName) -> None:
        self.root, self.pid, self.created = name.root, name.pid, name.created
        self.files: list[str] = []
        self.first = self.last = ""
        self.seats: tuple[Seat, ...] = ()
        self.has_start = False  # its start was logged, which only a file under run/ does
        self.worked = False
        self.waited = 0  # seconds before its first record, if that is a timeout

    @property
    def alive_from(self) -> float:
        return seconds(self.first) - self.waited

    def add(self, span: Span, name: LogName) -> None:
        self.files.append(span.file)
        self.worked |= span.worked
        self.has_start |= name.section == "run"
        if name.on_host and span.first:  # a device keeps its own clock
            self.first = min(self.first or span.first, span.first)
            self.last = max(self.last, span.last)


def find_processes(spans: list[Span]) -> list[Process]:
    by_pid: defaultdict[tuple[str, int], list[tuple[LogName, Span]]] = defaultdict(list)
    names = [(name, span) for span in spans if (name := read_name(span.file))]
    # Beside a host's logs, a device's own processes are not the user's.
    is_board = not any(name.on_host and not name.on_board for name, _ in names)
    for name, span in names:
        if name.pid and (is_board or not name.on_board):
            by_pid[name.root, name.pid].append((name, span))
    processes: list[Process] = []
    for key in list(by_pid):  # each is freed as it is used, since a log root can hold 100,000
        processes += _processes_of_pid(sorted(by_pid.pop(key), key=lambda pair: pair[0].created))
    return processes


def _processes_of_pid(files: list[tuple[LogName, Span]]) -> list[Process]:
    """Split one pid's files into the processes that had that pid.

    A process opens a file under run/ as it starts, but one under debug/ only when it must.
    """
    host = [pair for pair in files if pair[0].on_host] or files[:1]
    opening = [pair for pair in host if pair[0].section == "run"]
    lives = _split(opening or [pair for pair in host if pair[0].section != "security"] or host)
    placed = {file for life in lives for file in life.files}
    orphans = []
    for name, span in (pair for pair in files if pair[1].file not in placed):
        # A debug file may be opened a moment before the run file of its own process.
        until = seconds(span.last) + SLACK_SECONDS if name.on_host and span.last else 0
        latest = max(seconds(name.created), min(seconds(name.created) + _START_UP_SECONDS, until))
        started = [life for life in lives if seconds(life.created) <= latest]
        if started or not name.on_host or until >= seconds(lives[0].created):
            (started or lives[:1])[-1].add(span, name)
        else:
            orphans.append((name, span))
    return _split(orphans) + lives


def _split(files: list[tuple[LogName, Span]]) -> list[Process]:
    """A second file is a new process, unless the first was full or has only just ended."""
    lives: list[Process] = []
    previous: Span | None = None
    for name, span in files:
        follows = previous and seconds(span.first) - seconds(previous.last) <= SLACK_SECONDS
        if not previous or not (follows or previous.size >= _ROTATION_BYTES):
            lives.append(Process(name))
        lives[-1].add(span, name)
        previous = span
    return lives


def as_process(span: Span) -> Process:
    """Treat a file that CANN did not name as one process."""
    name = LogName(span.file.rpartition("/")[0], "", True, None, span.first)
    process = Process(name)
    process.add(span, name)
    return process
