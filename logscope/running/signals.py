"""Pass the signals that are meant for the command on to it."""

import os
import signal
from contextlib import suppress

from logscope.exiting import end_like

_FORWARDED = (
    *(signal.SIGTERM, signal.SIGINT, signal.SIGHUP),
    *(signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGXCPU),
)
_SI_KERNEL = 0x80  # the sender of a signal that a terminal raised


class Signals:
    """Holds signals until they are asked for, which is the only way to learn who sent them.

    Create it before any thread, since threads inherit the mask.
    """

    def __init__(self) -> None:
        self._held = {*_FORWARDED, signal.SIGCHLD, signal.SIGWINCH}
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, the status would be lost
        self.original_mask = signal.pthread_sigmask(signal.SIG_BLOCK, self._held)

    def wait(self, seconds: float) -> signal.struct_siginfo | None:
        return signal.sigtimedwait(self._held, seconds)

    def release(self, status: int, ended_by: int | None) -> None:
        """Call once the command has ended.

        From then on a signal makes us exit as the command did, except that Ctrl-C exits as Ctrl-C.
        """

        def end(number: int, _: object) -> None:
            end_like(status, number if number == signal.SIGINT else ended_by)

        while self.wait(0):
            pass
        for number in _FORWARDED:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, end)
        signal.pthread_sigmask(signal.SIG_SETMASK, self.original_mask)


def forward(received: signal.struct_siginfo, pid: int) -> None:
    if received.si_signo in _FORWARDED:
        with suppress(OSError):  # it may have become another user
            if not _reached_it_too(received, pid):
                os.kill(pid, received.si_signo)


def _reached_it_too(received: signal.struct_siginfo, pid: int) -> bool:
    """A terminal signals the whole foreground group, but hangs up on a session's leader alone."""
    leader_hung_up = received.si_signo == signal.SIGHUP and os.getsid(0) == os.getpid()
    return received.si_code == _SI_KERNEL and not leader_hung_up and os.getpgid(pid) == os.getpgrp()
