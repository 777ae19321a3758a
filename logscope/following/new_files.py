"""Notice the files that appear in a folder. It polls, which works on network file systems too."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from logscope.following.growing import identity_of

_CLOCK_GRAIN_SECONDS = 2  # a folder's time may not show a second change this soon after one
_ROTATED = r"(.+?)[.-]\d[\d_-]*(?:\.(?:gz|xz|bz2|zst))?$|(.+)\.(?:gz|xz|bz2|zst|old|bak)$"


class NewFiles:
    def __init__(self, roots: list[str]) -> None:
        self._folders = dict.fromkeys(roots, 0.0)  # and when each had last changed
        self._paths: set[str] = set()
        self._folders_seen: dict[tuple[int, int], str] = {}
        self._first = True

    def __iter__(self) -> Iterator[str]:
        pending = list(self._folders)[::-1]
        while pending:
            folder = pending.pop()
            for entry in self._entries(folder):
                if entry.is_dir() and entry.path not in self._folders:
                    pending.append(entry.path)
                elif entry.is_file() and entry.path not in self._paths:
                    copy = not self._first and self._is_rotated(entry.path)
                    self._paths.add(entry.path)
                    yield from () if copy else [entry.path]
        self._first = False

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        with suppress(OSError):  # the folder may not exist yet
            status = os.stat(folder)
            was, self._folders[folder] = self._folders.get(folder), status.st_mtime
            is_own = self._folders_seen.setdefault(identity_of(status), folder) == folder
            fresh = abs(time.time() - status.st_mtime) < _CLOCK_GRAIN_SECONDS
            if is_own and (fresh or was != status.st_mtime):
                with os.scandir(folder) as entries:
                    return sorted(entries, key=lambda entry: entry.name)
        return []

    def _is_rotated(self, path: str) -> bool:
        """A copy of a log that is being followed, whose lines have been read."""
        found = re.match(_ROTATED, path)
        return bool(found and (found[1] or found[2]) in self._paths)
