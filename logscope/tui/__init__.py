"""The interactive view of `logscope diff`. It shows what `opmatch` works out."""

import os

from logscope.messages import Language
from logscope.opmatch.results import Diff
from logscope.tui.app import DiffApp


def browse(diff: Diff, language: Language) -> None:
    if not os.isatty(0):  # the log came through a pipe
        with open("/dev/tty", "rb") as keyboard:
            os.dup2(keyboard.fileno(), 0)
    DiffApp(diff, language).run()
