"""Mask the tokens and passwords in log text that a finding repeats."""

import re

_HINTS = ("token", "passw", "secret", "key", "bearer", "basic", "://", "hf_", "sk-", "ghp_")
_SECRET = (
    r"(?i)(?:(?<![a-z])(?:token|passw(?:or)?d|secret|(?:api|access|secret)[_-]?key)"
    r"[\"']? ?[=:] ?[\"']?(?!\d+\b)|--(?:token|password|api[_-]key) |bearer |authorization: basic )"
    r"(?P<value>[^\s\"',;&]{4,})"
    r"|://[^/\s:@]+:(?P<password>[^/\s@]+)(?=@)"
    r"|\b(?P<key>(?:hf_|ghp_|sk-)[\w-]{20,})"
)


def mask(text: str) -> str:
    """The same length as `text`, so that places in it stay true."""
    lowered = text.lower()
    return re.sub(_SECRET, _hide, text) if any(hint in lowered for hint in _HINTS) else text


def _hide(found: re.Match[str]) -> str:
    start, end = found.span(found.lastgroup or 0)
    return found.string[found.start() : start] + "*" * (end - start)
