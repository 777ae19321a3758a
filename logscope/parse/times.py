"""CANN's times: local, with no zone, and spelt so that they sort."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

SAME_BURST_SECONDS = 30  # errors further apart than this are separate events

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_TYPED = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[-T ]+(\d\d?):(\d\d)(?::(\d\d)[.\d]*)?)?"
MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_IN_A_LINE = (
    r"(?:(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)[-T ]"
    rf"|(?:(?P<name>{MONTHS})|(?P<number>\d\d?)月) *(?P<on>\d\d?)日? )"
    r"(?P<time>\d\d:\d\d(?::\d\d)?)(?:[.,](?P<milli>\d{3})\.?(?P<micro>\d{3})?)?"
    r"(?: (?P<after>(?:19|20)\d\d)\b)?"
)
_FURTHEST_STAMP = 200
_SOME_LEAP_YEAR = (datetime(2000, 6, 1) - datetime.min).total_seconds()


@lru_cache(maxsize=1024)
def _whole_seconds(time: str) -> float:
    try:
        return (datetime.fromisoformat(time) - datetime.min).total_seconds()
    except ValueError:  # a damaged stamp
        return 0.0


def seconds(time: str) -> float:
    fraction = time[20:23] + time[24:27]
    return _whole_seconds(time[:19]) + (int(fraction) / 1e6 if fraction.isdecimal() else 0)


def iso(time: str, shift: float = 0) -> str:
    if not (total := seconds(time)):
        return ""
    if shift:
        return (datetime.min + timedelta(seconds=total + shift)).isoformat(timespec="milliseconds")
    return f"{time[:10]}T{time[11:23]}{time[24:]}"


def moment_in(text: str, near: float = 0) -> float:
    """The first date and time in a node's line, in seconds; 0 if it has none.

    syslog gives no year, so that of the moment `near` is taken.
    """
    own = re.sub(r"^\S{19,40}Z\]? ", "", text)  # a CI service's stamp is only when it was printed
    if not (found := re.search(_IN_A_LINE, own[:_FURTHEST_STAMP]) or re.match(_IN_A_LINE, text)):
        return 0.0
    month = found["month"] or found["number"] or MONTHS.index(found["name"]) // 4 + 1
    time = f"{found['time']}:00"[:8] + f".{found['milli'] or '000'}.{found['micro'] or '000'}"
    usual = datetime.min + timedelta(seconds=near or _SOME_LEAP_YEAR)
    year = found["year"] or found["after"] or usual.year
    return seconds(f"{year}-{month:0>2}-{(found['day'] or found['on']):0>2}-{time}")


def read_time(typed: str | datetime, end: bool = False) -> str:
    """Parse a date and time, or an age such as `2h`. With `end`, a date means its last second."""
    text = typed.strftime("%Y-%m-%d %H:%M:%S") if isinstance(typed, datetime) else typed.strip()
    if ago := re.fullmatch(r"(\d{1,5}) ?([smhdw])", text.lower()):
        moment = datetime.now() - timedelta(seconds=int(ago[1]) * _UNITS[ago[2]])
    elif found := re.fullmatch(_TYPED, text.replace("：", ":")):
        year, month, day, *given = found.groups()
        rest = [int(n or last * end) for n, last in zip(given, (23, 59, 59), strict=True)]
        moment = datetime(int(year), int(month), int(day), rest[0], rest[1], rest[2])
    else:
        raise ValueError(text)
    return moment.isoformat("-", "seconds")


def clock(time: str) -> str:
    return f"{time[:10]} {time[11:19]}"
