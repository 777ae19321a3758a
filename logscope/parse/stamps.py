"""The time that a logger put before a console line, in any of the usual spellings."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from logscope.parse.times import MONTHS

_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)",
    r"(?<![\d/-])(?P<month>\d\d)[-/](?P<day>\d\d)(?:/(?P<year>\d{4}))?",  # vLLM, mmengine
    r"\b[IWEF](?P<year>\d{4})?(?P<month>\d\d?)(?P<day>\d\d)",  # glog
    rf"\b(?P<month>{MONTHS}) +(?P<day>\d\d?)",  # syslog
)
_TIME = re.compile(r"[-T ](\d\d):(\d\d):(\d\d)(?:[.,](\d{3}\.\d{3}|\d{1,9}))?(?:Z|[+-]\d\d:?\d\d)?")
_FURTHEST, _LONGEST_DATE = 200, 11
_LONG_AGO = 1e9


def find_stamp(text: str, near: float = 0) -> tuple[float, int, int]:
    """The stamp's time in seconds, and its start and end in the text; zeros if there is none.

    A stamp with no year gets the year closest to `near`, or else falls within the last year.
    """
    found = 0.0, 0, 0
    time = _TIME.search(text, 0, _FURTHEST)
    while time:
        before = text[max(time.start() - _LONGEST_DATE, 0) : time.start()]
        day, length = _day_ending(before, near)
        if day:
            fraction = float(f"0.{(time[4] or '').replace('.', '')}")
            moment = day + int(time[1]) * 3600 + int(time[2]) * 60 + int(time[3]) + fraction
            found = moment, time.start() - length, time.end()
            if found[1] > 1 or not time[0].endswith("Z"):
                break  # a CI service's stamp is only when it was printed, so the line's own wins
        time = _TIME.search(text, time.end(), _FURTHEST)
    return found


def first_dated(texts: Iterable[str]) -> float:
    """The time of the first stamp that states its year; 0 if none does."""
    lines = (line for text in texts for line in text.splitlines())
    # Only a stamp with a year means the same whatever it is near to.
    pairs = ((find_stamp(line)[0], find_stamp(line, _LONG_AGO)[0]) for line in lines)
    return next((one for one, other in pairs if one and one == other), 0)


def as_time(moment: float) -> str:
    """Format a time in seconds as CANN writes it."""
    # A float this large has no exact microseconds, so only milliseconds are kept.
    time = datetime.min + timedelta(milliseconds=int(moment * 1000 + 0.02))
    return f"{time.isoformat('-', 'milliseconds')}.000"


@lru_cache(maxsize=256)
def _day_ending(text: str, near: float) -> tuple[float, int]:
    """For a text that ends with a date: that day's start in seconds, and the date's length."""
    date = next(filter(None, (re.search(f"{one}$", text) for one in _DATES)), None)
    if not date:
        return 0, 0
    name, year = date["month"], date.groupdict().get("year")
    month = int(name) if name.isdigit() else MONTHS.index(name) // 4 + 1
    usual = datetime.min + timedelta(seconds=near) if near else datetime.now() - timedelta(181)
    days = []
    for one in [int(year)] if year else range(usual.year - 1, usual.year + 2):
        with suppress(ValueError):  # no such day
            days.append(datetime(one, month, int(date["day"])))
    day = min(days, key=lambda day: abs(day - usual), default=datetime.min)
    return (day - datetime.min).total_seconds(), len(date[0])
