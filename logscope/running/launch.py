"""Start the command as a shell would, with none of Python's own settings."""

import errno
import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NoReturn

import psutil

from logscope.running.channels import Channel

_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def command_environment(debug: bool) -> dict[str, str]:
    environment = dict(os.environ)
    # Python sets LC_CTYPE for itself in the C locale.
    with suppress(psutil.Error, OSError):
        given = psutil.Process().environ()
        environment.pop("LC_CTYPE", "")
        environment |= {name: value for name, value in given.items() if name == "LC_CTYPE"}
    return environment | ({"ASCEND_GLOBAL_LOG_LEVEL": "0"} if debug else {})


def spawn(
    command: list[str], environment: dict[str, str], channels: list[Channel], mask: Iterable[int]
) -> int:
    if not command[0]:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    start = partial(
        os.posix_spawnp,
        file_actions=[
            (os.POSIX_SPAWN_DUP2, channel.theirs, stream)
            for channel in channels
            for stream in channel.streams
        ],
        setsigmask=mask,
        setsigdef=_IGNORED_BY_PYTHON,
    )
    try:
        return start(command[0], command, environment)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    return start("/bin/sh", _through_shell(command), environment)  # a script with no #! line


def become(command: list[str], environment: dict[str, str]) -> NoReturn:
    """Step aside, and let the command take over this process."""
    for number in _IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)
    os.execve("/bin/sh", _through_shell(command), environment)


def _through_shell(command: list[str]) -> list[str]:
    return ["sh", "-c", 'exec "$@"', "logscope", *command]
