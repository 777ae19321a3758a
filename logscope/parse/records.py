"""CANN's and MindSpore's log records: `[LEVEL] MODULE(pid,program):time [file:line]body`."""

import re

from logscope.parse.events import Event, Level
from logscope.parse.prefixes import read_prefix

TIME = r"\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d(?:\.\d{3}\.\d{3})?"
_LINE_STAMP = r"\n\[?(20\d\d-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)"
HEADER_MARK = "):20"

# Compiled on first use, since a console may hold no record.
_HEADER = (
    r"\[(?P<level>[A-Z]+|\d+)\] ?(?P<module>\w+)"
    rf"(?:\((?P<pid>-?\d{{1,10}})(?::\d+)?,(?:\w+,)?(?P<program>[^()]*)\))?:(?P<time>{TIME})"
)
_BODY_START = (
    r"(?:\s*(?:\[[^\[\]\s]*\]|>>>|\d+(?= )|\((?:tid|cpuid|dieid):[^()]*\)|\S+\.c\w*:\d+:?))*\s*"
    r"(?:(?P<function>[\w~]+(?:\(\))?)[:\]])?\s*"
    r"(?:ErrorNo: (?P<status>-?\d+)\([^()]*\)\s*)?(?:\[[\w-]+\])*\s*\"?"
)
_LEVELS: dict[str, Level] = {"ERROR": "error", "CRITICAL": "error", "WARNING": "warning"}
# Firmware and kernel logs, which all of a device's jobs share.
_DEVICE_WIDE = ("sklogd", "null", "slogd", "dmp_daemon")


def find_header(text: str) -> re.Match[str] | None:
    return re.search(_HEADER, text) if ":20" in text or ":19" in text else None


def parse_record(line: Event, header: re.Match[str]) -> Event:
    text = line.text
    body = re.compile(_BODY_START).match(text, header.end())
    assert body  # every part is optional
    start = body.end()
    if text.startswith("OpName:[", body.start("function")):  # a field, not a function
        start = body.start("function")
    return line._replace(
        message=text[start:].removesuffix('"'),
        kind="record",
        level=_LEVELS.get(header["level"], "info"),
        stream=read_prefix(text[: header.start()]).stream or line.stream,
        pid=int(header["pid"]) if header["pid"] else None,
        module=header["module"],
        program=header["program"] or "",
        origin=body["function"] or "",
        time=header["time"],
        code=body["status"] or "",
    )


def message_of(text: str) -> str:
    header = find_header(text)
    return (
        parse_record(Event("", 0, text, text, "record", "none"), header).message if header else text
    )


def time_span(*texts: str) -> tuple[str, str]:
    """The earliest and latest record time in the texts; with no records, of any stamped line."""
    times = [
        time for text in texts if HEADER_MARK in text for time in re.findall(rf"\):({TIME})", text)
    ]
    stamps = (re.findall(_LINE_STAMP, text) for text in (() if times else texts))
    times += (f"{date}-{time}" for found in stamps for date, time in found)
    return min(times, default=""), max(times, default="")


def is_device_wide(event: Event) -> bool:
    return event.program in _DEVICE_WIDE or event.module == "TSCH"
