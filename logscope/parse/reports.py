"""The error report that atc and aclGetRecentErrMsg print, in all its layouts."""

import re
from string import digits

from logscope.parse.events import Event
from logscope.parse.records import TIME

_COMPONENTS = "123456789ABCDEFGHIJKLMNOPZ"
CODE = r"[EW][1-9A-PZ]\d{4}"
_HEAD = re.compile(
    # Only an internal code, or one that opens the line, may go without its colon.
    rf"(?:(?<![\w=/-])(?P<code>{CODE})(?::|(?=\[PID)|(?:(?<=9999)|(?<=8888)|(?<=^.{{6}})) ) *"
    rf"|(?=\[PID: ?\d+\] \d|\b[A-Z][\w/]*\({CODE}\):))"
    rf"(?:\[PID: ?(?P<pid>\d{{1,10}})\] *)?(?P<time>{TIME})? *"
    rf"(?:[\w/]*\((?P<titled>{CODE})\): *)?"
)
_ANY_CODE = re.compile(CODE)
_SOURCE_PLACE = re.compile(r"\[FUNC:([^\[\]]*)")

_LINT_CODES = ("E231", "E302", "E401", "E402", "E501", "E722")


def _starts(start: str) -> list[str]:
    """A code's first characters, lengthened until no linter's code in a CI log holds them."""
    if not any(code.startswith(start) for code in _LINT_CODES):
        return [start]
    return [longer for digit in digits for longer in _starts(start + digit)]


TRACEBACK = "TraceBack (most recent call last)"
ADVICE = ("Possible Cause:", "Solution:")
CODE_STARTS = (
    *(start for part in _COMPONENTS for digit in digits for start in _starts(f"E{part}{digit}")),
    *(f"W{component}{digit}" for component in _COMPONENTS for digit in "01"),
)
TRIGGERS = (TRACEBACK, "[FUNC:", "[PID:", *ADVICE, *CODE_STARTS)


def parse_head(line: Event) -> tuple[str, Event] | None:
    """The text before a report's head, and the head."""
    may_have_one = "[PID:" in line.message or _ANY_CODE.search(line.message)  # far quicker to tell
    if not (may_have_one and (head := _HEAD.search(line.message))):
        return None
    code = head["titled"] or head["code"] or ""
    event = line._replace(
        message=line.message[head.end() :],
        pid=int(head["pid"]) if head["pid"] else line.pid,
        time=head["time"] or "",
        code=code,
    )
    event = as_entry(event)
    return line.message[: head.start()], event._replace(level="warning") if "W" in code else event


def is_part(message: str, indent: int) -> bool:
    """Whether it reads as a line of the report that torch_npu puts in an exception's message."""
    return (
        indent > 3
        or message.startswith(("[Error]: ", "ERR", "[PID:", TRACEBACK, *ADVICE))
        or bool(_ANY_CODE.match(message))
    )


def has_source_place(message: str) -> bool:
    return "[FUNC:" in message


def as_entry(line: Event) -> Event:
    place = _SOURCE_PLACE.search(line.message)
    return line._replace(
        message=(line.message[: place.start()] if place else line.message).strip(),
        kind="report",
        level="warning" if line.level == "warning" else "error",
        origin=place[1] if place else "",
    )
