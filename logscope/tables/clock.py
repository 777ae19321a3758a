"""The time of each event of one file, be it a record or a console line."""

from collections import deque

from logscope.parse import Event
from logscope.parse.stamps import as_time, find_stamp
from logscope.parse.times import seconds

_LINES_SEARCHED = 256


class LineClock:
    def __init__(self, near: float, skew: float, inherits: bool) -> None:
        self._near, self._skew, self._inherits = near, skew, inherits
        self._unread: deque[str] = deque(maxlen=_LINES_SEARCHED if inherits else 1)
        self._moment = 0.0

    def see(self, text: str) -> None:
        """Stamps are read only when a time is asked for, since most lines are never listed."""
        self._unread.append(text)

    def time_of(self, event: Event) -> str:
        """The event's time as CANN writes it; empty if it has none."""
        if event.time and (not self._skew or not seconds(event.time)):
            return event.time
        if self._unread:
            moments = (find_stamp(text, self._near)[0] for text in reversed(self._unread))
            self._moment = next(filter(None, moments), self._moment * self._inherits)
            self._unread.clear()
        moment = seconds(event.time) if event.time else self._moment
        return as_time(moment - self._skew) if moment else ""
