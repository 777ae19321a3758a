"""Time the commands that keep running: `view` in a terminal, and `explain --follow`."""

import os
import pty
import select
import subprocess
import termios
import time
from pathlib import Path

import psutil

_PATIENCE_SECONDS = 120


class Terminal:
    """A command at 80x24."""

    def __init__(self, *command: object) -> None:
        self._screen, side = pty.openpty()
        termios.tcsetwinsize(side, (24, 80))
        self._since = time.perf_counter()
        self._process = subprocess.Popen(
            ["setsid", "--ctty", *map(str, command)], stdin=side, stdout=side, stderr=side
        )
        os.close(side)

    def seconds_until(self, text: str) -> float:
        """From its start, or from the last thing that was done to it."""
        shown = b""
        while text.encode() not in shown:
            if not select.select([self._screen], [], [], _PATIENCE_SECONDS)[0]:
                raise SystemExit(f"{self._process.args} did not show {text!r}")
            shown = shown[-len(text.encode()) :] + os.read(self._screen, 1 << 16)
        return time.perf_counter() - self._since

    def type(self, keys: str) -> None:
        for key in keys:
            time.sleep(0.1)
            while select.select([self._screen], [], [], 0)[0]:
                os.read(self._screen, 1 << 16)
            os.write(self._screen, key.encode())
        self._since = time.perf_counter()

    def append(self, path: Path, text: str) -> None:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
        self._since = time.perf_counter()

    def idle_share(self) -> float:
        """Of one core."""
        return psutil.Process(self._process.pid).cpu_percent(interval=5) / 100

    def end(self) -> float:
        """Its peak megabytes."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        self._process.kill()
        self._process.wait()
        os.close(self._screen)
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024
