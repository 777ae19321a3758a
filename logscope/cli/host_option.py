"""`explain --host [FILE]`: typer has no option whose value may be left out."""

import os
from contextlib import suppress

from logscope.host.examining import is_saved_host
from logscope.sources.text import as_utf8


def with_host_file(arguments: list[str]) -> list[str]:
    """The word after `--host` is its file, unless that can only be the first log."""
    words = ["--host-file" + word[6:] if word.startswith("--host=") else word for word in arguments]
    if "--host" not in words[:-1]:
        return words
    at = words.index("--host")
    following = words[at + 1]
    has_logs = any(word in ("-", "--latest") or os.path.exists(word) for word in words[1:at])
    is_file = has_logs or following.endswith(".json") or _holds_facts(following)
    if is_file and not following.startswith("-"):
        words[at] = "--host-file"
    return words


def _holds_facts(path: str) -> bool:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            head = file.read(1 << 16)
            return is_saved_host(b"".join(as_utf8(head, iter([head]), "utf-8")))
    return False
