"""The parsed events, one a row."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from logscope.errors import UsageError
from logscope.knowledge import Library, Match, recognise
from logscope.messages import Language, say
from logscope.parse import NEIGHBOURS, Event, Parser
from logscope.parse.filenames import rank_in_path, read_name
from logscope.parse.prefixes import labelled_rank
from logscope.parse.times import iso
from logscope.privacy.secrets import Masker, mask
from logscope.ranks.members import Origin
from logscope.reading.sources import scanner_for
from logscope.scan import Lines, StoredLines, Watch
from logscope.sources import Source
from logscope.tables.clock import LineClock

if TYPE_CHECKING:
    import pandas

LEVELS = ("error", "warning", "info")
_LEVEL_NAMES = {"warn": "warning", "debug": "info", "all": "info"}
WARNING_TRIGGERS = ("WARN", "arning", "[W", " W ")


class Row(NamedTuple):
    file: str
    line: int
    time: str
    level: str
    module: str
    pid: int | None
    stream: str
    code: str
    rule: str
    message: str
    rank: int | None = None


class Filter(NamedTuple):
    level: str = "warning"  # and those above it
    modules: Collection[str] = ()
    codes: Collection[str] = ()
    pids: Collection[int] = ()
    since: str = ""
    until: str = ""

    def admits(self, event: Event) -> bool:
        """What can be told before any rule is tried."""
        timely = self.since <= event.time and (not self.until or "" < event.time[:19] <= self.until)
        return (
            timely
            and (not self.pids or event.pid in self.pids or _host_pid(event) in self.pids)
            and (not self.modules or event.module.upper() in self.modules)
        )


def _host_pid(event: Event) -> int | None:
    """A device's records carry its own pids; only the file's name has the process's."""
    name = read_name(event.file)
    return name.pid if name and not name.on_host else None


def make_filter(
    level: str,
    modules: list[str],
    codes: list[str],
    pids: list[int],
    since: str,
    until: str,
    language: Language,
) -> Filter:
    name = _LEVEL_NAMES.get(level.lower(), level.lower())
    if name not in LEVELS:
        raise UsageError(say("tables.bad-level", language, name=level))

    def listed(names: list[str]) -> set[str]:
        return set(",".join(names).upper().replace("，", ",").replace(",", " ").split())

    return Filter(name, listed(modules), listed(codes), pids, since, until)


def read_rows(
    sources: Iterable[Source],
    library: Library,
    wanted: Filter,
    origins: Mapping[str, Origin],
    merging: bool = False,
) -> Iterator[Row]:
    """For `merging`, times are on the job's clock, and a line with none has that of one above."""
    levels = LEVELS[: LEVELS.index(wanted.level) + 1]
    scanner = scanner_for(library, WARNING_TRIGGERS if "warning" in levels else (), exact=True)
    for source in sources:
        parser, watch = Parser(source.name), Watch()
        origin = origins.get(source.name, Origin(rank_in_path(source.name)))
        clock = LineClock(origin.near, origin.skew * merging, inherits=merging)
        lines: Lines | StoredLines
        if source.stored:
            lines = StoredLines(watch, source.stored.lines)
        else:
            lines = Lines(scanner, watch, parser.only_records)
        horizon = sys.maxsize if "info" in levels else 0
        # Any quiet line of a console may hold the time of the lines below it.
        lines.horizon = sys.maxsize if merging and not parser.only_records else horizon
        for line in lines.of(source.chunks):
            clock.see(line.text)
            for event in parser.parse(line) if line.hit or line.number <= horizon else ():
                if event.continues or event.level in ("error", "doubtful"):
                    horizon = max(horizon, line.number + NEIGHBOURS)
                    lines.horizon = max(lines.horizon, horizon)
                if event.kind == "frame":
                    continue
                timed = event._replace(time=clock.time_of(event))
                if wanted.admits(timed):
                    row = _row(timed, recognise(event, library), origin.rank)
                    if row.level in levels and (
                        not wanted.codes or row.code.upper() in wanted.codes
                    ):
                        yield row


def _row(event: Event, match: Match | None, rank: int | None) -> Row:
    return Row(
        *(event.file, event.line, iso(event.time), level_of(event, match)),
        *(event.module, event.pid, event.stream),
        code=(match and match.code) or event.code,
        rule=match.rule.id if match and match.rule else "",
        message=event.message,
        rank=rank if not event.stream or (own := labelled_rank(event)) is None else own,
    )


def level_of(event: Event, match: Match | None) -> str:
    """For a line that states none, its rule or its words decide."""
    if event.level in LEVELS:
        return event.level
    if match and (
        match.role in ("start", "success") or (match.role == "harmless" and not match.has_text)
    ):
        return "info"
    if event.continues or (match and match.proves_failure):
        return "error"
    return "warning" if event.level == "doubtful" or (match and match.has_text) else "info"


def hidden(rows: Iterable[Row], hide: Callable[[str], str]) -> Iterator[Row]:
    hide_name = lru_cache(hide)
    masker = Masker()
    for row in rows:
        message = masker(row.message)
        message = message if hide is mask else hide(message)
        yield row._replace(file=hide_name(row.file), stream=hide_name(row.stream), message=message)


def to_frame(rows: Iterable[Row]) -> "pandas.DataFrame":
    import pandas

    frame = pandas.DataFrame(list(rows), columns=list(Row._fields))
    frame["time"] = pandas.to_datetime(frame["time"], format="ISO8601", errors="coerce")
    frame["level"] = pandas.Categorical(frame["level"], LEVELS[::-1], ordered=True)
    repeated = dict.fromkeys(("file", "module", "stream", "code", "rule"), "category")
    types = {"line": "int64", "time": "datetime64[us]", "message": "string"}
    types |= dict.fromkeys(("pid", "rank"), "Int64")
    return frame.astype(types | repeated)
