"""The short ways to type a command."""

import os
from collections.abc import Collection

from logscope.sources import stdin_has_input


def in_usual_order(arguments: list[str], commands: Collection[str]) -> list[str]:
    """`--lang` may stand before the command, and with no command a log means `explain`."""
    first = arguments[0] if arguments else ""
    at = 2 if first == "--lang" else int(first.startswith("--lang="))
    lang, rest = arguments[:at], arguments[at:]
    if not rest:
        return ["explain", *lang] if lang or stdin_has_input() else []
    if rest[0] in commands:
        return [rest[0], *lang, *rest[1:]]
    if rest[0] in ("-h", "--help", "--version"):
        return rest
    # Any other word is more likely a command that was mistyped.
    is_log = os.path.exists(rest[0]) or any(mark in rest[0] for mark in "./-")
    return ["explain", *arguments] if is_log else rest
