"""Run a command to its end, with its output flowing and its signals forwarded."""

import os
import signal
from contextlib import suppress
from dataclasses import dataclass, field

from logscope.running.channels import open_channels
from logscope.running.launch import spawn
from logscope.running.outlet import Outlet
from logscope.running.process_tree import ProcessTree
from logscope.running.relay import Relay
from logscope.running.signals import Signals, forward
from logscope.running.spool import Spool

_CANNOT_EXECUTE, _NOT_FOUND, _SIGNALLED = 126, 127, 128
_IDLE_SECONDS = 1.0


@dataclass
class Outcome:
    command: list[str]
    console: Spool
    process_tree: ProcessTree
    status: int = 0  # as a shell gives it
    signal: int | None = None
    start_error: OSError | None = None
    outlets: list[Outlet] = field(default_factory=list)
    own_errors: list[Exception] = field(default_factory=list)

    @property
    def lost_its_reader(self) -> bool:
        """Whether it died of SIGPIPE as in `yes | head`, which a shell does not report."""
        closed = any(outlet.closed for outlet in self.outlets)
        return closed and self.status == _SIGNALLED + signal.SIGPIPE


class Supervisor:
    """Whatever can fail is set up first, while the command can still be run without us."""

    def __init__(self, command: list[str], environment: dict[str, str], console: Spool) -> None:
        self._environment = environment
        self._outcome = Outcome(command, console, ProcessTree(environment))
        self._channels = open_channels()
        ended, self._end = os.pipe()
        self._relays = [Relay(channel, self._outcome.console, ended) for channel in self._channels]
        self._outcome.outlets = [relay.outlet for relay in self._relays]
        self._signals = Signals()
        try:
            for relay in self._relays:
                relay.start()
        except RuntimeError:  # no more threads
            signal.pthread_sigmask(signal.SIG_SETMASK, self._signals.original_mask)
            raise

    def run(self) -> Outcome:
        outcome = self._outcome
        if pid := self._start():
            code = self._wait(pid)
            outcome.status, outcome.signal = (
                (code, None) if code >= 0 else (_SIGNALLED - code, -code)
            )
        self._signals.release(outcome.status, outcome.signal)
        os.close(self._end)
        for relay in self._relays:
            relay.join()
            try:
                relay.hand_over()
            except OSError as error:
                outcome.own_errors.append(error)
            outcome.own_errors += [relay.spool_error] if relay.spool_error else []
        outcome.console.close()
        return outcome

    def _start(self) -> int | None:
        outcome, mask = self._outcome, self._signals.original_mask
        try:
            return spawn(outcome.command, self._environment, self._channels, mask)
        except OSError as error:
            outcome.start_error = error
            outcome.status = _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_EXECUTE
            return None
        finally:
            for channel in self._channels:
                os.close(channel.theirs)

    def _wait(self, pid: int) -> int:
        self._outcome.process_tree.adopt(pid)
        while True:
            received = self._signals.wait(self._poll_descendants())
            if received and received.si_signo == signal.SIGWINCH:
                self._resize(pid)
            elif received:
                forward(received, pid)
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                self._poll_descendants()
                return os.waitstatus_to_exitcode(status)

    def _poll_descendants(self) -> float:
        try:
            return self._outcome.process_tree.poll()
        except Exception as error:  # the command goes on without it
            self._outcome.own_errors = [error]
            return _IDLE_SECONDS

    def _resize(self, pid: int) -> None:
        for channel in self._channels:
            channel.match_window()
        with suppress(OSError):  # the first SIGWINCH came before its terminal was resized
            os.kill(pid, signal.SIGWINCH)
