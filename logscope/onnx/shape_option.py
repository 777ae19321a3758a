"""Read `--input_shape` as ATC does. This needs no model."""

import re
from collections.abc import Iterable, Mapping

from logscope.onnx.faults import Faults

Entries = dict[str, list[str]]  # each dim as written

_DIM = re.compile(r"-1|[0-9]{1,18}(?:~(?:-1|[0-9]{1,18}))?")
_FULL_WIDTH = re.compile("[：，；～]")


def read_entries(option: str | None, faults: Faults) -> tuple[Entries, bool]:
    """The entries that can be read, and whether any could not."""
    entries: Entries = {}
    refused = False
    for entry in option.removesuffix(";").split(";") if option else ():
        name, colon, written = entry.rpartition(":")
        name, dims = name.strip(), [dim.strip() for dim in written.split(",")] if written else []
        if problem := _syntax_problem(bool(colon and name), dims, faults):
            faults.add("onnx-input-shape-syntax", codes=["E10002"], entry=entry, problem=problem)
            refused = True
        else:
            entries.setdefault(name, dims)  # ATC keeps the first
    return entries, refused


def write_entries(entries: Mapping[str, Iterable[str]]) -> str:
    return ";".join(f"{name}:{','.join(dims)}" for name, dims in entries.items())


def is_open(dims: Iterable[str]) -> bool:
    return not all(dim.isdecimal() for dim in dims)


def _syntax_problem(named: bool, dims: list[str], faults: Faults) -> str | None:
    if wide := _FULL_WIDTH.search(",".join(dims)):
        return faults.say("full-width", character=wide[0])
    if not named:
        return faults.say("no-input-name")
    for dim in dims:
        if not _DIM.fullmatch(dim):
            return faults.say("bad-dim", dim=dim)
        low, _, high = dim.partition("~")
        if high not in ("", "-1") and int(low) > int(high):
            return faults.say("bad-range", dim=dim)
    return None
