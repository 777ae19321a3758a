"""Diagnostics of compilers, linkers and build tools: a place, a severity and a message."""

import re

from logscope.parse.events import Event

_DIAGNOSTIC = (
    r"(?:(?P<place>[^\s:]+\.\w{1,4}:\d+(?::\d+)?)"  # gcc, clang, bisheng
    r"|loc\((?:[^()]|\([^()]*\))*?\"(?P<file>[^\"]+)\"(?P<at>:\d+:\d+)\)+)"  # MLIR
    r"[:：] ?(?:fatal |致命)?(?:error|错误)[:：] ?\S"
    r"|(?:\S*/)?(?:[\w-]+-)?ld(?:\.\w+)?: error: \S|.{0,300}: undefined reference to "
)
# These give only the place; the message is on the lines below.
_HEADING = (
    r"CMake Error(?: at (?P<place>\S+:\d+) \(\w+\)| in \S+)?:$"
    r"|(?:(?P<test>\S+:\d+)|unknown file): Failure$"
)
_CONTEXT = (
    r"In file included from | {4,}from \S+:\d+|\S+:\d+(?::\d+)?: +(?:note: |required (?:from|by) )"
    r"|\S+: In (?:member |static |lambda )*(?:function|instantiation|constructor|substitution)"
    r"|(?:\d+ )?\||[\s~]*\^[\s~^]*$|>>> "
)

_WORDS = ("error:", "错误", "undefined reference")  # so that most logs never compile the pattern

WARNING_HEADING = "CMake Warning"  # its indented lines may quote the errors of a probe
TRIGGERS = (": Failure", WARNING_HEADING)


def read_diagnostic(line: Event) -> Event | None:
    if ("Failure" in line.message or "CMake" in line.message) and (
        heading := re.match(_HEADING, line.message)
    ):
        place = heading["place"] or heading["test"] or ""
        return line._replace(kind="heading", level="error", origin=place)
    if any(word in line.message for word in _WORDS) and (
        found := re.match(_DIAGNOSTIC, line.message)
    ):
        place = found["place"] or (found["file"] or "") + (found["at"] or "")
        return line._replace(kind="diagnostic", level="error", origin=place)
    return None


def is_context(message: str) -> bool:
    """Whether it is a note, an include chain or a marker around a diagnostic."""
    return bool(re.match(_CONTEXT, message))
