"""The interactive views. They show what `opmatch` and `viewing` work out."""

import os
import sys


def has_keyboard() -> bool:
    """The log may come through a pipe, so keys are read from the terminal itself."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        return False
    try:
        return os.tcgetpgrp(sys.stdout.fileno()) == os.getpgrp()
    except OSError:  # no controlling terminal
        return False


def take_keyboard() -> None:
    if not os.isatty(0):
        with open("/dev/tty", "rb") as keyboard:
            os.dup2(keyboard.fileno(), 0)
