"""What the name of one of CANN's own log files says."""

import re
import sys
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

_NAME = re.compile(
    r"(?:^|[/!])(plog|device-app|device)(?:-(\d{1,10})|-[\w-]+)?_(\d{17})(?:_act)?\.log(?:\.\w+)?$"
)
_FOLDERS = re.compile(
    r"(?:(?:^|[/!])(debug|run|security))?(?:(?:^|[/!])(?:plog|device-(?:app-)?\d+))?$"
)
_RANK_IN_PATH = r"(?:^|[/!_-])rank[_-]?(\d{1,9})(?:/|\.\w+$)|(?:^|/)worker_(\d{1,9})\.log$"
_NO_HOST = (
    r"(?i)\.*|ascend|root|[ps]?logs?|npu|var|process_log|rank[-_]?\d+|.*\.(?:tar|t?gz|zip|jsonl)"
)


class LogName(NamedTuple):
    root: str  # the file's log root, which identifies its host
    section: str  # debug, run or security, in the newer layout
    on_host: bool
    pid: int | None  # of the host process; in a device's log, only the name has it
    created: str
    on_board: bool = False  # a process on the device itself wrote it


@lru_cache(maxsize=1024)
def read_name(file: str) -> LogName | None:
    if not (name := _NAME.search(file)):
        return None
    folders = _FOLDERS.search(file, max(name.start() - 40, 0), name.start())
    assert folders  # every part is optional
    created = "{}-{}-{}-{}:{}:{}".format(name[3][:4], *re.findall("..", name[3][4:14]))
    pid = int(name[2]) if name[2] else None
    root, section = sys.intern(file[: folders.start()]), folders[1] or ""
    return LogName(root, section, name[1] != "device", pid, created, name[1] == "device-app")


def rank_in_path(file: str) -> int | None:
    found = ("rank" in file or "worker_" in file) and re.search(_RANK_IN_PATH, file)
    return int(found[1] or found[2]) if found else None


def host_folder(root: str) -> str:
    """What people call a host is the folder into which they copied its logs."""
    names = (name for name in reversed(re.split("[/!]", root)) if not re.fullmatch(_NO_HOST, name))
    return next(names, "")


def is_cann_log(file: str) -> bool:
    return read_name(file) is not None


def shared_folder(files: list[str]) -> str:
    """The folder or archive that holds all the files, with its separator; empty for a lone file."""
    folders = [re.findall("[^/!]*[/!]", file) for file in files]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return "".join(names[0] for names in shared) if len(folders) > 1 else ""
