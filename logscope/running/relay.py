"""Copy one channel to our own stream as it arrives, and to the spool."""

import os
import select
import threading
import time
from contextlib import suppress

from logscope.running.channels import Channel
from logscope.running.outlet import Outlet
from logscope.running.spool import Spool

_READ_BYTES = 1 << 20
_LONGEST_HELD_LINE = 1 << 16
# A helper such as `> >(tee log)` writes its last lines just after the command has ended.
_GRACE_SECONDS = 0.25
_MOST_BYTES_IN_A_PIPE = 1 << 20


class Relay(threading.Thread):
    """Runs until the channel ends, or until shortly after `ended` becomes readable."""

    def __init__(self, channel: Channel, spool: Spool, ended: int) -> None:
        super().__init__(daemon=True)
        self.outlet = Outlet(channel.streams[0])
        self.spool_error: Exception | None = None
        self._source, self._spool, self._ended = channel.ours, spool, ended
        self._open = True
        self._held = b""

    def run(self) -> None:
        self._copy_until_ended()
        self._copy_the_rest()
        self._keep(self._held and self._held + b"\n")

    def hand_over(self) -> None:
        """A daemon that still holds the channel would die of SIGPIPE without a reader."""
        if self._open:
            import subprocess

            subprocess.Popen(
                ["/bin/cat"],
                stdin=self._source,
                stdout=self.outlet.descriptor,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )

    def _copy_until_ended(self) -> None:
        waiting = select.poll()
        waiting.register(self._source, select.POLLIN)
        waiting.register(self._ended, select.POLLIN)
        waiting.register(self.outlet.descriptor, 0)  # reports only that its reader has left
        while self._open:
            ready = dict(waiting.poll())
            if self._source in ready:
                self._copy()
            elif self.outlet.descriptor in ready:
                self.outlet.closed = True
                self._close()
            if self._ended in ready:
                return

    def _copy_the_rest(self) -> None:
        """Copy what the command left in the channel, but stop if a daemon keeps writing."""
        waiting = select.poll()
        waiting.register(self._source, select.POLLIN)
        deadline = time.monotonic() + _GRACE_SECONDS
        copied = 0
        while self._open:
            left = max(deadline - time.monotonic(), 0)
            if (not left and copied >= _MOST_BYTES_IN_A_PIPE) or not waiting.poll(left * 1000):
                return
            copied += self._copy()

    def _copy(self) -> int:
        data = b""
        with suppress(OSError):  # a terminal ends with EIO
            data = os.read(self._source, _READ_BYTES)
        self.outlet.write(data)
        if not data or self.outlet.closed:
            self._close()
        # Whole lines only, so that one stream does not cut into the other's.
        cut = data.rfind(b"\n") + 1
        if cut or len(self._held) + len(data) > _LONGEST_HELD_LINE:
            cut = cut or len(data)
            self._keep(self._held + memoryview(data)[:cut])
            self._held = b""
        self._held += data[cut:]
        return len(data)

    def _close(self) -> None:
        """The command's next write fails, as it would have on our own stream."""
        self._open = False
        os.close(self._source)

    def _keep(self, lines: bytes) -> None:
        try:
            if lines:
                self._spool.add(lines)
        except Exception as error:  # the output must keep flowing
            self.spool_error = error
