"""One message from a log, freed of what surrounds it."""

from typing import Literal, NamedTuple

# "doubtful" is a line that has no level but speaks of a failure.
Level = Literal["error", "doubtful", "none", "warning", "info"]
Kind = Literal["record", "report", "exception", "diagnostic", "heading", "frame", "console"]


class Event(NamedTuple):
    file: str
    line: int
    text: str  # as logged, without colour
    message: str  # a part of `text`
    kind: Kind = "console"
    level: Level = "none"
    repeats: int = 1
    stream: str = ""  # the launcher's label for the writer: a rank, worker, host or container
    pid: int | None = None
    module: str = ""
    program: str = ""
    origin: str = ""  # the function, Python frame or source line that it came from
    time: str = ""  # CANN's own spelling, which sorts
    code: str = ""
    opens: bool = False  # the line starts a new failure, as a traceback's first line does
    package: str = ""  # the installed Python package that raised it
    uncaught: bool = False  # an exception, or the like, that ended its process
    detail: bool = False  # the line continues the message above it
    verdict: Literal["", "bare", "reason"] = ""  # set if the line says that a scope failed
    framing: tuple[str, ...] = ()  # the job and step that a CI service put before the line

    @property
    def continues(self) -> bool:
        """Whether it is the middle of a traceback, a report or an ERROR record."""
        return self.kind == "frame" or (self.kind == "record" and self.level == "none")

    @property
    def from_cann(self) -> bool:
        return self.kind in ("record", "report")
