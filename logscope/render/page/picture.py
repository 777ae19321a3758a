"""Lay the ranks out in time: a lane each, or in a large job a lane for many that fared alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from logscope.findings import Rank, Report
from logscope.messages import Language, say
from logscope.ranks.blame import as_ranges

_MOST_ALONE = 16  # in a job of this many ranks, each has a lane
_LANES_OF_A_KIND = 8
_LEFT, _RIGHT = 110, 690  # of the time axis, in the picture's own units
_TICKS = 5
_SQUARE = 14
_MARK = 12
_LEAD_IN = 0.25  # how much of what came before the failure a zoomed picture keeps
_STATES = ("failed", "absent", "silent", "waited")


@dataclass
class Lane:
    label: str
    state: str
    root: bool
    caption: str
    bar: tuple[float, float] | None = None  # x, width
    errors: list[float] = field(default_factory=list)
    squares: list[tuple[float, float]] = field(default_factory=list)  # x, width


class Picture(NamedTuple):
    lanes: list[Lane]
    ticks: list[tuple[float, str]]
    summary: str
    captions: list[str]
    date: str  # on which the axis starts


class _Axis(NamedTuple):
    start: datetime
    end: datetime

    def x(self, time: datetime) -> float:
        share = max((time - self.start) / (self.end - self.start), 0)
        return round(_LEFT + share * (_RIGHT - _LEFT), 1)

    def ticks(self) -> Iterator[tuple[float, str]]:
        span = self.end - self.start
        for step in range(_TICKS):
            time = self.start + span * step / (_TICKS - 1)
            if span > timedelta(hours=12):
                yield self.x(time), f"{time:%m-%d %H:%M}"
            else:
                digits = "seconds" if span > timedelta(seconds=10) else "milliseconds"
                yield self.x(time), time.time().isoformat(digits)


def picture_of(report: Report, language: Language) -> Picture | None:
    roots = set(report.root_ranks)
    absent = roots - {rank.rank for rank in report.ranks}
    if len(report.ranks) + len(absent) < 2:
        return None
    groups = list(_groups(report.ranks, roots, absent))
    axis = _axis(report.ranks, roots)
    largest = max(len(ranks) for _, _, ranks in groups)
    lanes = []
    for root, state, ranks in groups:
        first, last = ranks[0].rank, ranks[-1].rank
        label = f"rank {first}" if len(ranks) == 1 else f"{first}–{last}"
        lane = Lane(label, state, root, _caption(root, state, ranks, language))
        if not axis:
            step = min((_RIGHT - _LEFT) / largest, _SQUARE + 2)
            width = round(step * 0.8, 2)
            lane.squares = [(round(_LEFT + n * step, 2), width) for n in range(len(ranks))]
        elif times := _all_times(ranks):
            start, end = axis.x(min(times)), axis.x(max(times))
            lane.bar = (start, round(max(end - start, 2), 1))
            errors = _times(rank.first_error for rank in ranks)
            lane.errors = _spaced(sorted(map(axis.x, errors)))
        lanes.append(lane)

    captions = [say("reports.legend" if axis else "reports.untimed", language)]
    if axis and (began := min(_all_times(report.ranks))) < axis.start:
        captions.append(say("reports.zoomed", language, time=f"{began:%Y-%m-%d %H:%M:%S}"))
    summary = say("reports.no-root-rank", language) if report.errors else ""
    if roots:
        place = _place(report.ranks, roots, language)
        summary = say(
            "reports.root-ranks", language, n=len(roots), ranks=as_ranges(list(roots)), **place
        )
    ticks, date = (list(axis.ticks()), f"{axis.start:%Y-%m-%d}") if axis else ([], "")
    return Picture(lanes, ticks, summary, captions, date)


def _place(ranks: list[Rank], roots: set[int], language: Language) -> dict[str, str]:
    """The host, device and pid of a lone root rank.

    The host goes by its folder's name if it has one.
    """
    if not (root := next((one for one in ranks if {one.rank} == roots), None)):
        return {}
    parts = {"": root.folder or root.host, "device ": root.device, "pid ": root.pid}
    place = say("comma", language).join(f"{name}{value}" for name, value in parts.items() if value)
    return {"place": place} if place else {}


def _spaced(places: list[float]) -> list[float]:
    """Marks that would run into a blot are thinned out, from the first on."""
    kept: list[float] = []
    for x in places:
        if not kept or x - kept[-1] >= _MARK:
            kept.append(x)
    return kept


def _groups(
    ranks: list[Rank], roots: set[int], absent: set[int]
) -> Iterator[tuple[bool, str, list[Rank]]]:
    """The root ranks first, and those that only waited last."""
    kinds: dict[tuple[bool, str], list[Rank]] = {}
    for rank in sorted([*ranks, *(Rank(n, "silent") for n in absent)], key=lambda one: one.rank):
        fate = "absent" if rank.rank in absent else rank.state
        kinds.setdefault((rank.rank in roots, fate), []).append(rank)
    for root, state in sorted(kinds, key=lambda kind: (not kind[0], _STATES.index(kind[1]))):
        alike = kinds[root, state]
        size = ceil(len(alike) / _LANES_OF_A_KIND)
        if len(ranks) + len(absent) <= _MOST_ALONE:
            size = 1
        yield from ((root, state, alike[at : at + size]) for at in range(0, len(alike), size))


def _caption(root: bool, state: str, ranks: list[Rank], language: Language) -> str:
    words = [say("reports.n-ranks", language, n=len(ranks))] if len(ranks) > 1 else []
    words += [say("reports.state-root", language)] if root else []
    words += [ranks[0].folder] if len(ranks) == 1 and ranks[0].folder else []
    peers = {peer for rank in ranks for peer in rank.waited_for}
    if state == "waited" and 0 < len(peers) <= 2:
        words.append(say("reports.waited-for", language, ranks=as_ranges(list(peers))))
    elif not (root and state == "failed"):
        words.append(say(f"reports.state-{state}", language))
    return say("comma", language).join(words)


def _axis(ranks: list[Rank], roots: set[int]) -> _Axis | None:
    """After days of training the failure would be one dot, so the axis starts shortly before it."""
    if not (times := _all_times(ranks)):
        return None
    start, end = min(times), max(times)
    signs = _times(one.first_error or (one.ended if one.rank in roots else "") for one in ranks)
    if signs:
        lead_in = max((end - min(signs)) * _LEAD_IN, timedelta(seconds=1))
        if min(signs) - start > lead_in / _LEAD_IN:
            start = min(signs) - lead_in
    return _Axis(start, max(end, start + timedelta(milliseconds=_TICKS - 1)))


def _all_times(ranks: list[Rank]) -> list[datetime]:
    return _times(time for one in ranks for time in (one.started, one.first_error, one.ended))


def _times(texts: Iterator[str]) -> list[datetime]:
    return [datetime.fromisoformat(text) for text in texts if text]
