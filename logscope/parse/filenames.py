"""What the name of one of CANN's own log files says."""

import re

_NAME = re.compile(
    r"(?:^|[/!])(plog|device)(?:-(\d{1,10})|-[\w-]+)?_\d{17}(?:_act)?\.log(?:\.\w+)?$"
)


def is_cann_log(file: str) -> bool:
    return bool(_NAME.search(file))


def writer_pid(file: str) -> int | None:
    """The host process that the file belongs to. In a device's log, only the name has it."""
    name = _NAME.search(file)
    return int(name[2]) if name and name[2] else None


def is_host_log(file: str) -> bool:
    name = _NAME.search(file)
    return bool(name and name[1] == "plog")
