"""Take off what a container runtime or a CI service wraps around every line."""

import re

from logscope.sources.text import valid_text

_TIME = r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)"
_FRAMING = (
    rf"(?:{_TIME} )+(?:std(?:out|err) [FP](?: |$)|[0-9a-f]{{2}}[OE](?:[ +]|$))"  # CRI, GitLab
    rf"|(?P<job>[^\t]{{1,200}})\t(?P<step>[^\t]{{1,200}})\t\ufeff?{_TIME} ?"  # gh run view
)
# A saved notebook holds each line of a cell's output as a JSON string.
_NOTEBOOK_STRING = r' {4,12}("(?:[^"\\]|\\.)*"),?\r?$'
_NO_STEP = "UNKNOWN STEP"


def unframe(text: str) -> tuple[str, tuple[str, ...]]:
    """The line as its program wrote it, and the job and step that the framing names."""
    if text.startswith("    ") and text.endswith(('"', '",', "\r")):
        return _from_notebook(text), ()
    if not (framing := ("\t" in text or text[10:11] == "T") and re.match(_FRAMING, text)):
        return text, ()
    names = (name for name in (framing["job"], framing["step"]) if name and name != _NO_STEP)
    return text[framing.end() :], tuple(names)


def _from_notebook(text: str) -> str:
    if not (string := re.match(_NOTEBOOK_STRING, text)):
        return text
    import json

    try:
        return valid_text(json.loads(string[1]))
    except ValueError:
        return text
