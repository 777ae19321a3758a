"""End this process so that its parent sees how: a shell stops a loop only for a real signal."""

import os
import signal
from contextlib import suppress
from typing import NoReturn


def end_like(status: int, ended_by: int | None) -> NoReturn:
    if ended_by:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would replace the command's core
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(ended_by, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [ended_by])
        signal.raise_signal(ended_by)
    os._exit(status)  # also reached as a container's pid 1, which ignores its own signals
