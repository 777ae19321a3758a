"""What each key of the view does to the window, and the lines that result. One thread calls it."""

import threading
from typing import NamedTuple

from logscope.findings import Location
from logscope.following.places import locate
from logscope.knowledge import Library
from logscope.privacy.secrets import Masker, mask, mask_continued
from logscope.scan.cleaning import cleaned
from logscope.viewing.filters import Filter, parsed
from logscope.viewing.labels import file_labels, in_brief
from logscope.viewing.logs import Log
from logscope.viewing.merging import LONGEST_LINE_BYTES, Merger, Row
from logscope.viewing.session import Session
from logscope.viewing.steps import Step
from logscope.viewing.window import Entry, Search, Window

_NEIGHBOUR_BYTES = 2048


class Shown(NamedTuple):
    location: Location
    clock: str  # on the job's common clock
    moved: bool  # the time was corrected for its host's skew
    rank: int | None
    host: str
    file: str  # in short; empty if the rank says it
    level: str
    module: str
    code: str
    text: str
    brief: str  # without what the other fields hold
    repeats: int
    quoted: bool  # a finding quotes the line


class Frame(NamedTuple):
    lines: list[Shown]
    cursor: int
    filter: Filter

    @property
    def current(self) -> Shown | None:
        return self.lines[self.cursor] if 0 <= self.cursor < len(self.lines) else None


class Browser:
    def __init__(self, session: Session, library: Library) -> None:
        self.cancel = threading.Event()
        self.height = 10
        self._library, self._masker = library, Masker()
        self._framed_row: Row | None = None
        self._take(session)
        self.window = Window(self._merger)

    def update(self, session: Session) -> None:
        """The logs have grown. A cursor at the end stays at the end."""
        row, tailing, before = self.window.row, self.window.at_end, self._merger.logs
        self._take(session)
        self.window.merger, self._framed_row = self._merger, None
        if tailing or not row or before[row.log].name not in self._numbers:
            self.window.go_to_end(last=True)
        else:
            self.window.go_to(row._replace(log=self._numbers[before[row.log].name]))

    def _take(self, session: Session) -> None:
        self._session = session
        self._merger = Merger(session.logs, self._library, self.cancel)
        self._numbers = {mask(log.name): number for number, log in enumerate(session.logs)}
        self._files = [mask(label) for label in file_labels(session.logs)]
        self._quoted = {line[:2] for one in session.report.findings for line in one.evidence}

    def frame(self) -> Frame:
        entries, cursor = self.window.frame(self.height)
        self._framed_row = self.window.row or self._framed_row  # a filter may have left none
        return Frame(list(map(self._shown, entries)), cursor, self.window.filter)

    def show(self, location: Location) -> None:
        """Any filter that would hide the line is taken off."""
        if (log := self._numbers.get(location.file)) is None:
            return
        row = self._merger.row_at(log, location.line or 1)
        self.window.go_to(row, self.height // 3)
        if row and (not (shown := self.window.row) or shown[1:3] != row[1:3]):
            self.window.filter = Filter()
            self.window.go_to(row, self.height // 3)

    def find(self, backward: bool, text: str = "", level: str = "") -> Search:
        """Among the lines that the filter shows."""
        now = self.window.filter
        wanted = now._replace(text=text, level=level or now.level)
        return self.window.find(wanted, backward, self.height // 3)

    def narrow(self, wanted: Filter) -> None:
        self.window.set_filter(wanted, self._framed_row)

    def clear(self) -> None:
        """Take the filters off, after whatever was being read has been cancelled."""
        self.cancel.clear()
        self.window.set_filter(Filter(), self._framed_row)

    def step_here(self) -> Step | None:
        """The innermost step that holds the cursor."""
        row = self.window.row
        file = row and self._session.logs[row.log].name
        steps = (one for one in reversed(self._session.steps) if one.file == file)
        return next((one for one in steps if row and one.holds(row.number)), None)

    def _shown(self, entry: Entry) -> Shown:
        row, log = entry[0], self._session.logs[entry[0].log]
        row = _at_last_write(row, log)
        line, text = parsed(log.name, row.text, self._library), self._masked(row)
        rank = line.rank if log.origin.rank is None else log.origin.rank
        last_write = text.rpartition("\r")[2]
        brief, timed = in_brief(last_write, line.event, rank is not None and rank == line.rank)
        moment = timed and log.moment_of(last_write)
        return Shown(
            location=locate(self._session.rotations, log.name, row.number),
            clock=_clock(int(moment) % 86400) if moment else "",
            moved=bool(moment and log.origin.skew),
            rank=rank,
            host=log.origin.host,
            file=self._files[row.log],
            level=line.level,
            module=line.event.module,
            code=line.code,
            text=text,
            brief=brief,
            repeats=len(entry),
            quoted=any((log.name, one.number) in self._quoted for one in entry),
        )

    def _masked(self, row: Row) -> str:
        """A value can be on the line below its name, which a filter may have left out."""
        log = self._session.logs[row.log]
        above = log.read(max(row.start - _NEIGHBOUR_BYTES, 0), row.start).split(b"\n")[-2:-1]
        below = log.read(row.start, row.start + _NEIGHBOUR_BYTES).split(b"\n")[1:2]
        up, down = (
            cleaned(b"".join(one)).decode(errors="replace").rstrip() for one in (above, below)
        )
        return self._masker(mask_continued([up, row.text, down])[1])


def _at_last_write(row: Row, log: Log) -> Row:
    """A progress bar's line is longer than a row holds, and its end is what matters."""
    if "\r" not in row.text or len(row.text) < LONGEST_LINE_BYTES // 4:
        return row
    end = log.offset_of(row.number + 1)
    tail = cleaned(log.read(max(end - _NEIGHBOUR_BYTES, row.start), end)).rstrip()
    _, whole, last = tail.decode(errors="replace").rpartition("\r")
    return row._replace(text=last) if whole else row


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
