"""One of our standard streams, as the place where passed-through bytes go."""

import os
import select

STDIN, STDOUT, STDERR = 0, 1, 2


class Outlet:
    """Writes at once, and never raises: a full disk may have room again for the next write."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.closed = False  # its reader has left, as `| head` does
        self.error: OSError | None = None

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        try:
            while rest:
                try:
                    rest = rest[os.write(self.descriptor, rest) :]
                except BlockingIOError:  # Node.js and ssh leave shared pipes non-blocking
                    select.select([], [self.descriptor], [])
        except ConnectionError:
            self.closed = True
        except OSError as error:
            self.error = error
