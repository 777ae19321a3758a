"""`explain --tee`: standard input goes to standard output as the diagnosis reads it."""

import errno
import os
import select
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from logscope.errors import UsageError
from logscope.messages import choose_language, say
from logscope.running.outlet import STDIN, STDOUT, Outlet
from logscope.saving import refuse_overwrite
from logscope.sources import Target
from logscope.sources.chunks import CHUNK_BYTES, as_file, widen_pipe


class _Passthrough(Iterator[bytes]):
    """Not a generator, which an interrupt would end while input is still coming."""

    def __init__(self) -> None:
        self.outlet = Outlet(STDOUT)

    def __next__(self) -> bytes:
        if self.outlet.closed:  # so the writer gets SIGPIPE, and the report says it is partial
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))
        select.select([STDIN], [], [])  # it may have been left non-blocking
        if not (data := os.read(STDIN, CHUNK_BYTES)):
            raise StopIteration
        self.outlet.write(data)
        return data

    def finish(self) -> None:
        with suppress(OSError):
            for _ in self:
                pass


@contextmanager
def passing_through(other_input: bool) -> Iterator[list[Target]]:
    """Yield standard input. On exit, whatever is left of it is passed on, even after an error."""
    language = choose_language()  # --lang may be what is wrong
    if os.isatty(STDIN):
        raise UsageError(say("run.tee-needs-pipe", language))
    refuse_overwrite("/dev/stdout", ["-"], language)
    with open(STDIN, "rb", closefd=False) as stdin:
        widen_pipe(stdin)
    passage = _Passthrough()
    try:
        if other_input:
            raise UsageError(say("run.tee-needs-pipe", language))
        yield [as_file(passage)]
    finally:
        passage.finish()
        if error := passage.outlet.error:
            raise UsageError(say("run.output-lost", language, reason=error.strerror))
