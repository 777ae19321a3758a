"""List the files under a folder, accounting for each entry."""

import os
import stat
from collections.abc import Iterator
from typing import NamedTuple


class Entry(NamedTuple):
    path: str
    size: int = 0
    error: OSError | None = None
    passed_over: str = ""  # the phrase that says why it needs no reading


def list_folder(folder: str, seen: set[tuple[int, int]]) -> Iterator[Entry]:
    """Every file in name order. Links are followed, each target once."""
    pending = [folder]
    while pending:
        path = pending.pop()
        try:
            status = os.stat(path)
            identity = (status.st_dev, status.st_ino)
            if identity in seen:
                yield Entry(path, passed_over="seen")
            elif stat.S_ISDIR(status.st_mode):
                with os.scandir(path) as children:
                    pending += sorted((child.path for child in children), reverse=True)
            elif stat.S_ISREG(status.st_mode):
                yield Entry(path, status.st_size)
            else:
                yield Entry(path, passed_over="special")
            if status.st_ino:  # some network file systems number no files
                seen.add(identity)
        except OSError as error:
            yield Entry(path, error=error)
