"""Where to look when no path is given."""

import os
import stat
from collections.abc import Mapping
from pathlib import Path


def log_root(environment: Mapping[str, str] = os.environ) -> Path:
    """The folder that CANN writes to, by CANN's own order of settings."""
    if folder := environment.get("ASCEND_PROCESS_LOG_PATH"):
        return Path(folder)
    if folder := environment.get("ASCEND_WORK_PATH"):
        return Path(folder, "log")
    return Path(environment.get("HOME") or Path.home(), "ascend", "log")


def stdin_has_input() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    # ssh and some shells make their pipes from sockets.
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)
