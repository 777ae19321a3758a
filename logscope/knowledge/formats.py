"""Match a message against the format that printed it, like `Op [{node}] has no kernel.`."""

import re
from functools import lru_cache
from typing import NamedTuple

_ARGUMENT = re.compile(r"\{([a-z_0-9]+)\}")
# Fewer fixed characters than this could be anyone's words.
SHORTEST_DISTINCT = 24


class FormatMatch(NamedTuple):
    start: int
    fixed: int  # how many characters of the message the format accounts for
    arguments: dict[str, str]


def fixed_parts(text: str) -> list[str]:
    return _split(text)[::2]


@lru_cache(maxsize=1024)
def _split(text: str) -> list[str]:
    return _ARGUMENT.split(text.rstrip(".! "))


def match_format(text: str, message: str) -> FormatMatch | None:
    """Each fixed part is found once, left to right, so no message can make this slow."""
    lead, *rest = _split(text)
    message = " ".join(message.split())
    if (start := message.find(lead)) < 0:
        return None
    at, arguments = start + len(lead), {}
    for name, fixed in zip(rest[::2], rest[1::2], strict=True):
        if name == rest[-2]:  # the last argument may hold the closing bracket, or end the line
            end = message.rfind(fixed, at) if fixed else len(message.rstrip("."))
        else:
            end = message.find(fixed, at)
        if end < 0:
            return None
        if value := message[at:end].strip():
            arguments[name] = value
        at = end + len(fixed)
    return FormatMatch(start, len(lead) + sum(map(len, rest[1::2])), arguments)
