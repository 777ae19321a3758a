"""Ask npu-smi and the user's Python, side by side, and never wait long for either."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.metadata import Distribution
from pathlib import Path

from logscope.host.facts import PACKAGES, Host
from logscope.host.listings import Listings

PATIENCE_SECONDS = 8
_CANN_NEEDS = ("te", "tbe", "decorator")
# It runs on any Python 3, and imports nothing from the current folder.
_ASK_PYTHON = (
    "import sys; sys.path = [p for p in sys.path if p]; import json;"
    "print(); print(json.dumps([sys.version.split()[0], sys.path]))"
)


class Started:
    def __init__(self, *command: str) -> None:
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def output(self) -> str | None:
        """The output, or None if it hung.

        A process stuck in the driver cannot die, so it is not awaited.
        """
        try:
            left = max(self._deadline - time.monotonic(), 0.1)
            return self._process.communicate(timeout=left)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            return None
        finally:
            if self._process.returncode is None:
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)


def ask_npu_smi(host: Host, root: Path) -> None:
    usual = (root / "usr/local/bin", root / "usr/local/sbin")
    path = os.pathsep.join([*os.get_exec_path(), *map(str, usual)])
    if not (program := shutil.which("npu-smi", path=path)):
        host.npu_smi = "missing"
        return
    try:
        text = Started(program, "info").output()
    except OSError as error:
        text = f"npu-smi: {error.strerror}"
    listings = Listings(host)
    listings.read("npu-smi info", text or "")
    if text is None or not (host.npu_smi or host.chips):
        host.npu_smi = "hung" if text is None else text.strip().rpartition("\n")[2] or "(no output)"
    started = [(place, Started(program, *words.split())) for words, place in _questions(host)]
    for (name, npu, chip), one in started:
        listings.read(name, one.output() or "", npu, chip)
    if host.chips:  # even if the follow-up commands failed
        host.npu_smi = "ok"


def _questions(host: Host) -> Iterator[tuple[str, tuple[str, int | None, int | None]]]:
    for number, chip in enumerate(host.chips):
        asked = [f"health -i {chip.npu} -c {chip.chip or 0}"] * (chip.health != "OK")
        if not number:
            asked += [f"board -i {chip.npu}", f"board -i {chip.npu} -c {chip.chip or 0}"]
        for words in asked:
            yield f"info -t {words}", (f"npu-smi info -t {words}", chip.npu, chip.chip)


def start_python(program: str) -> Started:
    return Started(program, "-B", "-c", _ASK_PYTHON)


def read_python(host: Host, started: Started) -> bool:
    """Read that Python's packages from their metadata, importing none.

    False if it did not answer.
    """
    try:
        host.python, path = json.loads((started.output() or "").strip().rpartition("\n")[2])
    except (ValueError, TypeError):
        return False
    for name in PACKAGES:
        for found in Distribution.discover(name=name, path=path):
            if version := found.version:
                host.packages.setdefault(name, version)
    host.missing_modules = [name for name in _CANN_NEEDS if not PathFinder.find_spec(name, path)]
    if (torch := PathFinder.find_spec("torch", path)) and torch.origin:
        with suppress(OSError):
            settings = Path(torch.origin).with_name("share") / "cmake/Torch/TorchConfig.cmake"
            abi = re.search(rb"_GLIBCXX_USE_CXX11_ABI=([01])", settings.read_bytes())
            host.torch_abi = abi[1].decode() if abi else None
    return True
