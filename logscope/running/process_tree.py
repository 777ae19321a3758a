"""Follow a command's descendants, to tell its CANN logs from other jobs'."""

import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from logscope.sources import log_roots

# Descendants inherit this variable, so it identifies them even after their parent has ended.
MARKER = "LOGSCOPE_RUN"

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.003, 1.0
_SHARE_OF_A_CORE = 0.02
_EAGER_CPU_SECONDS = 0.1  # spent before backing off: a run that fails at once has brief processes
_FILE_CLOCK_LAG = 0.02  # the kernel stamps files from a clock that ticks coarsely


@dataclass
class _Lifetime:
    born: float
    next_look: float
    gone: float = math.inf


class ProcessTree:
    def __init__(self, environment: dict[str, str]) -> None:
        """Marks `environment`, which the command is about to be started with."""
        self._token = os.urandom(8).hex()
        environment[MARKER] = f"{environment.get(MARKER, '')} {self._token}".lstrip()
        self.started = self._polled = time.time() - _FILE_CLOCK_LAG
        self.log_roots: set[Path] = set(log_roots(environment))
        self.folders = {os.curdir}  # the descendants' working directories
        self.programs: set[str] = set()
        self.cann_environment: dict[str, str] = {}  # from the latest process with CANN set up
        self._seen = set(psutil.pids())
        self._unrelated = set(self._seen)
        self._undecided: set[int] = set()
        self._lifetimes: dict[int, _Lifetime] = {}
        self._living: dict[int, _Lifetime] = {}
        self._spent = time.thread_time()
        self._eager_until = self._spent + _EAGER_CPU_SECONDS

    def adopt(self, pid: int) -> None:
        self._lifetimes[pid] = self._living[pid] = _Lifetime(self._polled, self._polled)

    def wrote(self, pid: int, when: float) -> bool | None:
        """Whether the process that had this pid at that time was ours; None if none was seen."""
        life = self._lifetimes.get(pid)
        if pid in self._unrelated:  # pids are reused
            return bool(life and life.born <= when <= life.gone)
        return True if life else None

    def poll(self) -> float:
        """Look at new processes only. Returns the seconds to pause for."""
        now = time.time()
        pids = set(psutil.pids())
        for pid in self._living.keys() - pids:
            self._living.pop(pid).gone = now
        undecided, self._undecided = self._undecided & pids, set()
        for pid in sorted((pids - self._seen - self._living.keys()) | undecided):
            if self._is_ours(pid):
                self.adopt(pid)
            else:  # a process shows no environment while it execs, so each gets a second look
                (self._unrelated if pid in undecided else self._undecided).add(pid)
        for pid, life in self._living.items():
            if life.next_look <= now:  # a script exports its settings and execs, usually early on
                self._note_log_root(pid)
                life.next_look = now + (now - life.born) / 4
        self._seen, self._polled = pids, now - _FILE_CLOCK_LAG
        return self._pause()

    def _pause(self) -> float:
        before, self._spent = self._spent, time.thread_time()
        if self._spent < self._eager_until:
            return _SHORTEST_PAUSE
        return min(max((self._spent - before) / _SHARE_OF_A_CORE, _SHORTEST_PAUSE), _LONGEST_PAUSE)

    def _is_ours(self, pid: int) -> bool:
        with suppress(psutil.Error, OSError):  # it has ended, or is another user's
            process = psutil.Process(pid)
            return process.ppid() in self._living or self._token in process.environ().get(
                MARKER, ""
            )
        return False

    def _note_log_root(self, pid: int) -> None:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            self.folders.add(folder := process.cwd())
            self.programs.update(map(os.path.basename, process.cmdline()[:2]))
            if environment := process.environ():
                if environment.get("ASCEND_HOME_PATH"):
                    self.cann_environment = environment
                self.log_roots.update(folder / root for root in log_roots(environment))
