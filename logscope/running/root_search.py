"""Look for a log root that a program set for itself, which nothing outside that program shows."""

import heapq
import os
import re
import tempfile
from collections.abc import Collection
from contextlib import suppress

_MOST_ENTRIES, _MOST_IN_A_FOLDER = 20_000, 1000


def search_roots(command: list[str], folders: Collection[str]) -> set[str]:
    """Search near the command's folders and path arguments, most recently changed folders first."""
    named = re.findall(r"""(?:/[^\s"'/:;,=()]+)+""", " ".join(command[1:]))
    starts = {*folders, *(f"{folder}/.." for folder in folders), *named, os.path.expanduser("~")}
    with suppress(OSError):
        starts.add(tempfile.gettempdir())
    waiting = [(-float("inf"), os.path.realpath(start)) for start in sorted(starts)]
    seen, roots, entries = {path for _, path in waiting}, set(), 0
    heapq.heapify(waiting)
    while waiting and entries < _MOST_ENTRIES:
        folder = heapq.heappop(waiting)[1]
        if any(os.path.isdir(f"{folder}/{place}") for place in ("plog", "debug/plog", "run/plog")):
            roots.add(folder)
        with suppress(OSError), os.scandir(folder) as children:
            for _, child in zip(range(_MOST_IN_A_FOLDER), children, strict=False):
                entries += 1
                path = os.path.realpath(child) if child.is_symlink() else child.path
                if child.is_dir() and path not in seen:
                    seen.add(path)
                    heapq.heappush(waiting, (-child.stat().st_mtime, path))
    return roots
