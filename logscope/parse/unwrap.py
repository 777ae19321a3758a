"""Split one physical line into the lines that a person would see in it."""

import re
from collections.abc import Iterator

from logscope.parse.records import HEADER_MARK
from logscope.sources.text import valid_text

LONGEST_LINE = 4096
_OVERLAP = 512

_MESSAGE_KEYS = ("log", "msg", "message")
_LEVEL_KEYS = ("level", "levelname", "severity")
_ESCAPES = {"\\n": "\n", "\\r": "", "\\t": "\t", '\\"': '"', "\\'": "'", "\\\\": "\\"}
# A bar ends with no newline, so the next message is printed right behind it.
_PROGRESS_BAR = (
    r"(?:(?<![^\s\]])[^\s:\[\]()][^:\[\]()|]{0,60}: ?)?(?:(?<!\S) ){0,3}\d{1,3}%"
    r"\|[^|]{0,400}\| *[\w.]+/[\w.]+(?: \[[^\[\]]{0,400}\])?"
)
# Where a report that lost its newlines in a paste had them.
_SEAMS = (
    r"(\[LINE:\d+\](?:\[THREAD:\d+\])?|TraceBack \(most recent call last\):|Inner Error!)"
    r"[ \t]*(?=[^\s\"'])(?!\[THREAD:)"
    r"|(?<=[.!)\]]) +(?=Possible Cause: |Solution: |TraceBack \(most|ATC run )"
    r"|(?<=' for more information) +"
)
# Where a write began before the one under way had ended its line.
_SECOND_RECORD = r"(\):20.{0,4096}?[^\s])(?=\[[A-Z]+\] \w+\(\d+[,:])"
_CTRL_C = r"^\^C|\^C(?![a-z])"  # as a terminal echoes it, and not a pattern such as `^Conv`
_MAY_BE_TORN = re.compile(r"\.[A-Z\[]|Traceback \(|Segmentation f|Fatal Python|terminate c")
_TEAR = (
    r"(?m)(?<=[^\s\]:>\"'(`])(?="
    r"Traceback \(most recent call last\):$|Segmentation fault(?: \(core dumped\))?$"
    r"|Fatal Python error: |terminate called )"
    r"|(?:(?<=\.\.\.)|(?<=^\.)|(?<=^\.\.)|(?<=[ .]\.))"
    r"(?=[A-Z][a-z]{2}|\[[A-Z]|E[0-9A-Z]\d{4}|ERROR)"
)


def unwrap(text: str) -> Iterator[list[str]]:
    """Split the text into writes, and each write into lines that share the first one's prefix."""
    for write in (re.sub(_CTRL_C, "", text, count=1) if "^C" in text else text).split("\r"):
        if "%|" in write:
            write = re.sub(_PROGRESS_BAR, _kept_of_bar, write)
        decoded = _from_json(write) if '{"' in write else ""
        write = decoded or write
        if write.rstrip().endswith((");", "; }")) and "\n" not in write.rstrip():
            yield _bounded(write.rstrip())  # a line of source, whose escapes are its own
            continue
        if not decoded and "\\n" in write:
            write = re.sub(r"\\[nrt\"'\\]", lambda escape: _ESCAPES[escape[0]], write)
        if "\\[" in write:  # copied from Markdown
            write = re.sub(r"\\([\[\]_*])", r"\1", write)
        if "TraceBack (" in write or "Inner Error!" in write or "[LINE:" in write:
            write = re.sub(_SEAMS, r"\1\n", write)
        for part in _split_interleaved(write):
            yield [piece for line in part.split("\n") for piece in _bounded(line.rstrip())]


def _kept_of_bar(bar: re.Match[str]) -> str:
    """Drop a progress bar, unless it shows a NaN or an infinity."""
    return f"{bar[0]}\r" if re.search(r"(?i)[ =](?:nan|inf)\b", bar[0]) else ""


def _split_interleaved(text: str) -> list[str]:
    if text.count(HEADER_MARK) > 1:
        text = re.sub(_SECOND_RECORD, r"\1\r", text)
    if _MAY_BE_TORN.search(text):
        text = re.sub(_TEAR, "\r", text)
    return text.split("\r")


def _bounded(line: str) -> list[str]:
    """No pattern is given more than LONGEST_LINE characters at once."""
    if len(line) <= LONGEST_LINE:
        return [line] if line else []
    starts = range(0, len(line) - _OVERLAP, LONGEST_LINE - _OVERLAP)
    pieces = (line[start : start + LONGEST_LINE] for start in starts)
    # With no space in it, a piece of the middle is encoded data, such as an image.
    return [piece for n, piece in enumerate(pieces) if not n or " " in piece or not piece.isascii()]


def _from_json(text: str) -> str:
    """The prose in a structured log line, behind that line's own prefix and level."""
    import json

    start = text.index('{"')
    prefix = text[:start]
    try:
        record = json.loads(text[start:])
        prose = valid_text("\n".join(_prose(record)))
    except (ValueError, RecursionError):
        return ""
    if "Error" in prefix:  # the JSON is an exception's own message
        return ""
    level = next((f"[{record[key]}] " for key in _LEVEL_KEYS if key in record), "")
    if "cells" in record:  # a notebook, whose source is not output
        return prose or " "
    return prose and prefix + valid_text(level) + prose


def _prose(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, child in value.items():
            yield from () if name == "source" and "cell_type" in value else _prose(child, name)
    elif isinstance(value, list):
        for child in value:
            yield from _prose(child, key)
    elif isinstance(value, str) and (key in _MESSAGE_KEYS or " " in value or "\n" in value):
        yield value.replace("\r", "\n")
