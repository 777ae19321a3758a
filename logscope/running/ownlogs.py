"""Pick this run's files out of log roots that other jobs write to as well."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from logscope.parse.filenames import read_name
from logscope.running.process_tree import ProcessTree
from logscope.running.root_search import search_roots
from logscope.running.spool import Spool
from logscope.scan.blocks import cut_blocks

# Older releases have no debug, run and security folders.
_PLACES = [
    f"{kind}{writer}/*.log*"
    for kind in ("", "debug/", "run/", "security/")
    for writer in ("plog", "device-*")
]
# An error report or torch_npu; vLLM or Ray; torchrun; the header of a record.
_NAMED_PIDS = (rb"PID: ?(\d{1,10})", rb"pid(?:=|: )(\d{1,10})", rb"\((\d{1,10}),[^()\n]{0,64}\):\d")


def own_logs(
    command: list[str], process_tree: ProcessTree, console: Spool, diagnosed_pids: set[int]
) -> list[str]:
    roots = [*map(str, process_tree.log_roots), *search_roots(command, process_tree.folders)]
    changed = _changed(roots, process_tree.started)
    files = [(path, pid, process_tree.wrote(pid, when)) for path, pid, when in changed]
    # A process that lived between two polls was never seen, but the console may name it.
    unseen = any(ours is None for _, _, ours in files)
    named = diagnosed_pids | _named_pids(console) if unseen else set()
    return sorted(path for path, pid, ours in files if ours or (ours is None and pid in named))


def _changed(roots: Iterable[str], since: float) -> Iterator[tuple[str, int, float]]:
    for root in set(map(os.path.realpath, roots)):
        for name in (name for place in _PLACES for name in glob.iglob(place, root_dir=root)):
            path = os.path.join(root, name)
            with suppress(OSError):  # rotated away
                when = os.stat(path).st_mtime
                if when >= since and (log := read_name(path)) and log.pid:
                    yield path, log.pid, when


def _named_pids(console: Spool) -> set[int]:
    return {
        int(pid)
        for block in cut_blocks(console.chunks())
        for pattern in _NAMED_PIDS
        for pid in set(re.findall(pattern, block))
    }
