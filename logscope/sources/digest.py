"""A digest: the lines of a host's logs that a diagnosis looks at. docs/jobs.md has the format."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from logscope.findings import Input
from logscope.sources.text import valid_text

VERSION = 1
_MARK = "logscope_digest"


class Stored(NamedTuple):
    named: bool
    size: int
    first: str
    last: str
    lines: list[tuple[int, str, int]]  # number, text, and how many lines it stands for


class NewerDigest(ValueError):
    pass


def is_digest(head: bytes) -> bool:
    return head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b'{"' + _MARK.encode())


def is_event_list(head: bytes) -> bool:
    """What `events` writes when it is filtered. It has lost what a diagnosis needs."""
    return head.startswith(b'{"file": ') and b', "rule": "' in head.partition(b"\n")[0]


def digest_rows(files: Iterable[tuple[Input, Stored | None]]) -> Iterator[dict[str, Any]]:
    yield {_MARK: VERSION}
    for record, stored in files:
        about = {name: getattr(stored, name) for name in Stored._fields[:-1]} if stored else {}
        yield vars(record) | about
        for number, text, repeats in stored.lines if stored else ():
            yield {"line": number, "text": text} | ({"repeats": repeats} if repeats != 1 else {})
    yield {"end": True}


def read_digest(lines: Iterable[bytes]) -> Iterator[tuple[Input, Stored | None]]:
    """Digests may have been joined end to end. One that is cut raises after its last whole line."""
    current: tuple[Input, Stored | None] | None = None
    joined, whole = 0, True
    try:
        for row in (json.loads(line.decode("utf-8-sig")) for line in lines if line.strip()):
            if "line" in row and current and current[1]:
                current[1].lines.append(
                    (int(row["line"]), valid_text(str(row["text"])), int(row.get("repeats", 1)))
                )
                continue
            if current:
                finished, current = current, None
                yield finished
            if _MARK in row:
                if row[_MARK] != VERSION:
                    raise NewerDigest(row[_MARK])
                if not whole:
                    break
                joined, whole = joined + 1, False
            elif "end" in row:
                whole = True
            else:
                current = _file(row, f"{joined}!" if joined > 1 else "")
    except (ValueError, LookupError, TypeError):
        yield from [current] if current else []
        raise
    yield from [current] if current else []
    if not whole:
        raise EOFError("unexpected end of data")


def _file(row: dict[str, Any], prefix: str) -> tuple[Input, Stored | None]:
    skipped = row["skipped"] and str(row["skipped"])
    record = Input(prefix + row["file"], int(row["bytes"]), skipped, bool(row["unread"]))
    if "size" not in row:
        return record, None
    return record, Stored(
        bool(row["named"]), int(row["size"]), str(row["first"]), str(row["last"]), []
    )
