"""With no verdict: whether a process outlived its error, or had done its work before it."""

import re
from collections import deque
from typing import TYPE_CHECKING

from logscope.candidates import Candidate
from logscope.parse import Event
from logscope.parse.prefixes import read_prefix
from logscope.parse.times import seconds
from logscope.structure import Scope

if TYPE_CHECKING:
    from logscope.judge.cascades import Cascade

_MOST_SHAPES, _MOST_WAITING = 1000, 256
_OUTLIVED_SECONDS = 3600
# Extra lines of work needed for each reason to doubt that an error was outlived.
_LINES_PER_DOUBT = 2
_NOT_WORDS = re.compile(r"[\W\d_]+")
_OUT_OF = re.compile(r"(?<![\w/])\d+/\d+(?![\w/])")
_CLEANING_UP = (
    r"(?i)destroy|destruct|finali[sz]|deinit|releas|unload|reset ?device|shut ?down|clean ?up"
    r"|not in (?:the )?current c|ctx is null|context null"
)


class Progress:
    """Follows the lines that show work being done: training steps, and requests served."""

    def __init__(self) -> None:
        self._shapes: dict[tuple[str, str], tuple[int, str]] = {}  # first line, and latest count
        self.has_advanced = False
        self._waiting: deque[Cascade] = deque(maxlen=_MOST_WAITING)

    def expect(self, cascade: "Cascade") -> None:
        self._waiting.append(cascade)

    def see(self, scope: Scope, line: Event, count: str, any_process: bool) -> tuple[bool, bool]:
        """Whether it is new work, and whether an error still waits to be outlived."""
        shape = line.stream, _NOT_WORDS.sub("", count)[:40]
        if len(self._shapes) >= _MOST_SHAPES:
            del self._shapes[next(reversed(self._shapes))]
        since, before = self._shapes.get(shape, (line.line, None))
        self._shapes[shape] = since, count
        advanced = not count or before not in (None, count)
        self.has_advanced |= advanced
        for cascade in self._waiting if advanced else ():
            same_process = cascade.stream == line.stream
            if not (same_process or any_process or cascade.handled):
                continue
            if scope.is_within(cascade.scope) and scope.kind == cascade.scope.kind:
                doubts = (since > cascade.first_line) + cascade.is_grave + (not same_process)
                cascade.work_after += 1
                cascade.closed = True
                # Buffered output can land below the traceback that ended its process.
                # Another rank may be a step ahead, so one counted line is never enough.
                needed = max(1 + _LINES_PER_DOUBT * min(doubts, 2), 1 + bool(count))
                if cascade.work_after >= needed and not cascade.fatal:
                    cascade.excuse = "outlived"
        waiting = [one for one in self._waiting if _is_undecided(one)]
        self._waiting = deque(waiting, _MOST_WAITING)
        return advanced, bool(waiting)

    def finish(self) -> None:
        """Excuse the non-fatal errors that some work and then an orderly end have followed."""
        for cascade in self._waiting:
            if cascade.work_after and not cascade.fatal:
                cascade.excuse = "outlived"


class Counting:
    """Spots a program counting through its items, in any words, in the lines below an error."""

    def __init__(self) -> None:
        self._shape = self._message = ""
        self._streak = 0

    def see(self, text: str) -> bool:
        """Whether this is the third line in a row that differs only in its numbers."""
        prefix = read_prefix(text)
        message = text[prefix.length :]
        numbered = prefix.level == "info" or (prefix.level == "none" and _OUT_OF.search(message))
        shape = _NOT_WORDS.sub("", message) if numbered else ""
        counts = shape and shape == self._shape and message != self._message
        self._shape, self._message = shape, message
        self._streak = self._streak + 1 if counts else 0
        return self._streak == 2 and "0x" not in message and not re.search(_CLEANING_UP, message)


def _is_undecided(cascade: "Cascade") -> bool:
    return not (cascade.excuse or cascade.scope.closed or (cascade.fatal and cascade.work_after))


def excuse_device_noise(candidates: list[Candidate], log_ends: str) -> None:
    """Demote unknown errors that a device's log, which runs for weeks, long outlived."""
    for one in candidates:
        unknown = one.severity == "error" and one.from_device and not (one.rule or one.entry)
        if unknown and seconds(log_ends) - seconds(one.last_time) > _OUTLIVED_SECONDS:
            one.demote("device-wide")


def is_teardown(candidates: list[Candidate], cascade: "Cascade") -> bool:
    """Whether it is only the noise that a process and its helpers make as they exit."""
    if all(one.root.rule and one.root.rule.teardown for one in candidates):
        # Ctrl-C is how a server is stopped, but after a passed test it stops the job.
        return cascade.in_shutdown or not any(one.is_known_cause for one in candidates)
    if cascade.fatal or any(c.is_known_cause and c.category != "api-misuse" for c in candidates):
        return False
    events = [match.event for match in cascade.lines.values()]
    if any(event.kind == "exception" and event.level == "error" for event in events):
        return False
    return any(re.search(_CLEANING_UP, f"{event.origin} {event.message}") for event in events)
