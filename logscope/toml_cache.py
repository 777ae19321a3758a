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
RuleIndex = tuple[dict[str, list[str]], list[str], list[str]]
Parsed = TypeVar("Parsed")

_CACHE_NAME = "parsed.bin"
_LAYOUT = 4  # raise it when what is cached changes
_INSTALLED = os.path.isdir(os.path.join(os.path.dirname(__file__), "patterns"))
_FORMAT = 4  # of marshal, which every supported Python reads
_MARKS = ("start", "success", "failure")


def tables_in(folder: Path) -> list[Table]:
    """Each table of the arrays of tables in the folder's files, in order."""
    return _cached(folder, _tables)


def codes_in(folder: Path) -> dict[str, list[bytes]]:
    """Each code's entries, packed."""

    def by_code(files: dict[str, Table]) -> dict[str, list[bytes]]:
        codes: dict[str, list[bytes]] = {}
        for table in _tables(files):
            codes.setdefault(table["code"], []).append(_pack(table))
        return codes

    return _cached(folder, by_code)


def rules_in(folder: Path) -> tuple[dict[str, bytes], RuleIndex]:
    """The rules packed, by id, and their index."""

    def indexed(files: dict[str, Table]) -> tuple[dict[str, bytes], RuleIndex]:
        rules = _tables(files)
        return {rule["id"]: _pack(rule) for rule in rules}, index_rules(rules)

    return _cached(folder, indexed)


def index_rules(rules: list[Table], own: bool = False) -> RuleIndex:
    """The rules' ids by trigger, and the triggers for consoles and for records."""
    by_trigger: dict[str, list[str]] = {}
    in_consoles: list[str] = []
    in_records: list[str] = []
    for rule in rules:
        role, levels = rule["role"], rule.get("levels", ())
        for trigger in rule["triggers"]:
            by_trigger.setdefault(trigger, []).append(rule["id"])
        # A detail, or a rule that only silences a line, matters only beside another hit. A node's
        # detail stands above its lines.
        worded = "en" in rule or "zh" in rule
        if (role != "detail" or "node" in rule) and (role != "harmless" or worded):
            in_consoles += rule["triggers"]
            # A trigger for a lower level is sought in every record, so it is added only if its rule
            # can match a record.
            may_meet = own or role in _MARKS or any("):20" in one for one in rule["samples"])
            if may_meet and ("warning" in levels or "info" in levels):
                in_records += rule["triggers"]
    return by_trigger, in_consoles, in_records


def files_in(folder: Path) -> dict[str, bytes]:
    """Each file packed, by its name without the extension."""
    return _cached(folder, lambda files: {name: _pack(file) for name, file in files.items()})


def unpack(packed: bytes) -> Table:
    table: Table = marshal.loads(packed)
    return table


def _tables(files: dict[str, Table]) -> list[Table]:
    return [table for file in files.values() for array in file.values() for table in array]


def _pack(value: Any) -> bytes:
    return marshal.dumps(value, _FORMAT)


def _checksums(folder: Path, names: list[str]) -> list[int]:
    return [crc32((folder / name).read_bytes()) for name in names]


def _cached(folder: Path, arrange: Callable[[dict[str, Table]], Parsed]) -> Parsed:
    names = sorted(name for name in os.listdir(folder) if name.endswith(".toml"))
    sizes = [_LAYOUT, names, [os.path.getsize(folder / name) for name in names]]
    parsed: Parsed
    with suppress(OSError, ValueError, EOFError, TypeError):
        cached_sizes, checksums, parsed = marshal.loads((folder / _CACHE_NAME).read_bytes())
        # Reading them all would slow every start, and only a checkout's files get edited.
        if cached_sizes == sizes and (_INSTALLED or checksums == _checksums(folder, names)):
            return parsed
    import tomli

    checksums = _checksums(folder, names)
    texts = {name.removesuffix(".toml"): (folder / name).read_text("utf-8") for name in names}
    parsed = arrange({name: tomli.loads(text) for name, text in texts.items()})
    with suppress(OSError):  # a read-only checkout is only slower
        unfinished = folder / f"parsed.{os.getpid()}.bin"
        unfinished.write_bytes(_pack((sizes, checksums, parsed)))
        unfinished.replace(folder / _CACHE_NAME)
    return parsed
