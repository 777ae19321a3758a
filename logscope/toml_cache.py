"""Keep the parse of our own TOML files beside them: parsing takes longer than a diagnosis.

A wheel is built with its caches. In a checkout they are written on first use, like .pyc files.
"""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

Table = dict[str, Any]
# A table's fields that index it, whether it has text, and the whole table packed.
Entry = tuple[Table, bool, bytes]
Parsed = TypeVar("Parsed")

_CACHE_NAME = "parsed.bin"
_LAYOUT = 2  # raise it when what is cached changes
_FORMAT = 4  # of marshal, which every supported Python reads
_MARKS = ("start", "success", "failure")
_HEAD_FIELDS = ("id", "code", "role", "triggers", "levels", "node")


def entries_in(folder: Path) -> list[Entry]:
    """Each table of the arrays of tables in the folder's files, in order."""

    def entries(files: dict[str, Table]) -> list[Entry]:
        tables = (table for file in files.values() for array in file.values() for table in array)
        return [(_head(table), "en" in table, _pack(table)) for table in tables]

    return _cached(folder, entries)


def files_in(folder: Path) -> dict[str, bytes]:
    """Each file packed, by its name without the extension."""
    return _cached(folder, lambda files: {name: _pack(file) for name, file in files.items()})


def unpack(packed: bytes) -> Table:
    table: Table = marshal.loads(packed)
    return table


def _head(table: Table) -> Table:
    """Levels cost a search of every record, so they count only where a rule can meet one."""
    in_records = table.get("role") in _MARKS or any("):20" in s for s in table.get("samples", ()))
    return {k: table[k] for k in _HEAD_FIELDS if k in table and (k != "levels" or in_records)}


def _pack(value: Any) -> bytes:
    return marshal.dumps(value, _FORMAT)


def _cached(folder: Path, arrange: Callable[[dict[str, Table]], Parsed]) -> Parsed:
    names = sorted(name for name in os.listdir(folder) if name.endswith(".toml"))
    sources = {name.removesuffix(".toml"): (folder / name).read_bytes() for name in names}
    checksums = {name: crc32(source) for name, source in sources.items()}
    checksums[""] = _LAYOUT
    parsed: Parsed
    with suppress(OSError, ValueError, EOFError, TypeError):
        cached_checksums, parsed = marshal.loads((folder / _CACHE_NAME).read_bytes())
        if cached_checksums == checksums:
            return parsed
    import tomli

    parsed = arrange({name: tomli.loads(source.decode()) for name, source in sources.items()})
    with suppress(OSError):  # a read-only checkout is only slower
        unfinished = folder / f"parsed.{os.getpid()}.bin"
        unfinished.write_bytes(_pack((checksums, parsed)))
        unfinished.replace(folder / _CACHE_NAME)
    return parsed
