"""What the name of one of CANN's own log files says."""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

_NAME = re.compile(
    r"(?:^|[/!])(plog|device-app|device)(?:-(\d{1,10})|-[\w-]+)?_(\d{17})(?:_act)?\.log(?:\.\w+)?$"
)
_FOLDERS = re.compile(
    r"(?:(?:^|[/!])(debug|run|security))?(?:(?:^|[/!])(?:plog|device-(?:app-)?\d+))?$"
)


class LogName(NamedTuple):
    root: str  # the log root that it lies in, which stands for its host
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


def is_cann_log(file: str) -> bool:
    return read_name(file) is not None
