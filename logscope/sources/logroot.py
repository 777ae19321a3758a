"""Where to look when no path is given."""

import os
import pwd
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

BOARD_ROOT = Path("/var/log/npu/slog")  # on a board that is its own host, a daemon writes here


def log_roots(environment: Mapping[str, str] = os.environ) -> list[Path]:
    """The folders that CANN may write to, by CANN's own order of settings."""
    if folder := environment.get("ASCEND_PROCESS_LOG_PATH"):
        return [Path(folder), BOARD_ROOT]
    if folder := environment.get("ASCEND_WORK_PATH"):
        return [Path(folder, "log"), BOARD_ROOT]
    # CANN takes the home from the passwd entry. People take it to be $HOME, and copy logs there.
    homes = [environment.get("HOME", "")]
    with suppress(KeyError):
        homes.insert(0, pwd.getpwuid(os.getuid()).pw_dir)
    return [*(Path(home, "ascend", "log") for home in dict.fromkeys(homes) if home), BOARD_ROOT]


def present_log_roots() -> list[Path]:
    """The log roots that exist; if none does, the first."""
    roots = log_roots()
    return [root for root in roots if os.path.isdir(root)] or roots[:1]


def stdin_has_input() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    # ssh and some shells make their pipes from sockets.
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)
