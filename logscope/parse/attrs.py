"""The `{a = v, b = v}` of an op descriptor, whose strings are printed with no quotes."""

import re

_NEXT_NAME = re.compile(r"[\[\]{}]|, ?(?P<name>[\w.:/-]+) = ?")
_FIRST_NAME = re.compile(r"\s*([\w.:/-]+) = ?")
_PLAIN_VALUE = re.compile(r"[-+.\deinfa]+|True|False|\[[-+.\w, \[\]]*\]")


def parse_attrs(text: str, whole: bool) -> dict[str, str]:
    """Values by name. In a text that is not whole, the last value is only a beginning."""
    attrs, depth = _split(text, whole, count_brackets=True)
    # A string may hold an unpaired bracket, which would swallow every attr after it.
    return _split(text, whole, count_brackets=False)[0] if depth and whole else attrs


def _split(text: str, whole: bool, count_brackets: bool) -> tuple[dict[str, str], int]:
    if not (first := _FIRST_NAME.match(text)):
        return {}, 0
    attrs: dict[str, str] = {}
    name, start, depth = first[1], first.end(), 0
    for mark in _NEXT_NAME.finditer(text, start):
        if not mark["name"]:
            depth += count_brackets * (1 if mark[0] in "[{" else -1)
            continue
        value = text[start : mark.start()]
        rest = text[mark.end() : mark.end() + 2]
        if " = " in value and (rest == "{}" if whole else "{}".startswith(rest)):
            continue  # a template such as `loss = {}, step = {}` goes on
        # Names are printed in order, so one out of order is a part of a string.
        if not depth and (mark["name"] > name or _PLAIN_VALUE.fullmatch(value)):
            attrs[name] = value
            name, start = mark["name"], mark.end()
    return attrs | {name: text[start:]}, depth
