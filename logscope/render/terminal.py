"""Write rows and progress to a stream. Rich's console is loaded only where it shows."""

import os
import shutil
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from logscope.render.layout import Row, inert

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

_NARROWEST, WIDEST = 40, 100
_SECONDS_BEFORE_BAR = 0.5


def terminal_width() -> int:
    return max(_NARROWEST, min(shutil.get_terminal_size().columns, WIDEST))


def write(rows: list[Row], stream: TextIO) -> None:
    if not rows:
        return
    if stream.isatty() or os.environ.get("FORCE_COLOR"):
        from rich.console import Console
        from rich.text import Text

        text = Text("\n").join(Text.assemble(*inert(row)) for row in rows)
        Console(file=stream, soft_wrap=True).print(text)
    else:
        stream.write(as_text(rows))
    stream.flush()


def as_text(rows: list[Row]) -> str:
    return "".join("".join(text for text, _ in inert(row)).rstrip() + "\n" for row in rows)


def draw(parts: "Iterable[RenderableType]") -> None:
    """For results that hold a Rich table."""
    from rich.console import Console

    console = Console(width=terminal_width())
    with console.capture() as captured:  # Rich would end the program at a closed pipe
        for part in parts:
            console.print(part, crop=False)
    sys.stdout.write(as_text([[(line, "")] for line in captured.get().splitlines()]))


class ProgressBar:
    """Appears on stderr once a read has proved long, and leaves nothing behind."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._due = time.monotonic() + _SECONDS_BEFORE_BAR
        self._bar: Progress | None = None

    def __call__(self, done: int, total: int | None) -> None:
        if self._bar is None:
            if time.monotonic() < self._due:
                return
            self._bar = self._start(total)
        self._bar.update(self._bar.task_ids[0], completed=done)

    def _start(self, total: int | None) -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

        columns = (self._label, BarColumn(), DownloadColumn(), TransferSpeedColumn())
        bar = Progress(*columns, console=Console(file=sys.stderr), transient=True)
        bar.add_task("", total=total)
        bar.start()
        return bar

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
