"""What the command writes into: a pipe, or a terminal where our own stream is one."""

import os
import termios
from contextlib import suppress
from fcntl import ioctl
from typing import NamedTuple

from logscope.running.outlet import STDERR, STDOUT
from logscope.sources.chunks import widen_pipe

_OUTPUT_FLAGS = 1  # their place among a terminal's attributes
_WINDOW_BYTES = 8


class Channel(NamedTuple):
    ours: int
    theirs: int
    streams: tuple[int, ...]  # the standard streams that it stands in for

    def match_window(self) -> None:
        with suppress(OSError):  # a pipe, or a terminal that hung up
            window = ioctl(self.streams[0], termios.TIOCGWINSZ, bytes(_WINDOW_BYTES))
            ioctl(self.ours, termios.TIOCSWINSZ, window)


def open_channels() -> list[Channel]:
    """Streams that lead to one file share a channel, which keeps their order."""
    if os.path.sameopenfile(STDOUT, STDERR):
        return [_open(STDOUT, STDERR)]
    return [_open(STDOUT), _open(STDERR)]


def _open(*streams: int) -> Channel:
    if not os.isatty(streams[0]):
        channel = Channel(*os.pipe(), streams)
        with open(channel.ours, "rb", closefd=False) as pipe:
            widen_pipe(pipe)
        return channel
    channel = Channel(*os.openpty(), streams)
    attributes = termios.tcgetattr(streams[0])
    # Our own terminal turns \n into \r\n, and it must happen once.
    attributes[_OUTPUT_FLAGS] &= ~termios.OPOST
    termios.tcsetattr(channel.theirs, termios.TCSANOW, attributes)
    channel.match_window()
    return channel
