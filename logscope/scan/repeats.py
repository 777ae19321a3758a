"""Count the repeats in a flood of ERROR records instead of parsing each."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import stringzilla

SMALLEST_FLOOD = 256
PARSED_REPEATS = 8

Hit = tuple[int, int, int, int]  # line number within the block, start, end, lines it stands for

_ERROR = b"\n[ERROR] "
_NUMBER_BYTES = b"0123456789abcdef"
_MODULE_AND_PID = re.compile(rb"\n[^,\n]*")


def thin(data: bytes, hits: list[Hit]) -> Iterator[Hit]:
    """Keep the first few of each process's records that differ only in numbers; count the rest."""
    for is_error, group in groupby(hits, lambda hit: data.startswith(_ERROR, hit[1] - 1)):
        run = list(group)
        if is_error and len(run) >= SMALLEST_FLOOD:
            flood = b"".join([data[start - 1 : end] for _, start, end, _ in run])
            run = [(*run[index][:3], repeats) for index, repeats in _kept(flood)]
        yield from run


def whole_flood(data: bytes, lines: int) -> list[Hit]:
    """The same for a block of nothing but errors, which needs no search; else no hits."""
    if lines < SMALLEST_FLOOD or not data.startswith(_ERROR):
        return []
    if stringzilla.count(data, _ERROR) != lines:
        return []
    kept = _kept(data)
    hits, end = [], 0
    for index, text in enumerate(data.split(b"\n", kept[-1][0] + 2)[1 : kept[-1][0] + 2]):
        start, end = end + 1, end + 1 + len(text)
        hits.append((index + 1, start, end))
    return [(*hits[index], repeats) for index, repeats in kept]


def _kept(flood: bytes) -> list[tuple[int, int]]:
    """Which lines to parse, and how many each stands for."""
    wordings = flood.translate(None, _NUMBER_BYTES).split(b"\n")[1:]
    kinds = list(zip(_MODULE_AND_PID.findall(flood), wordings, strict=True))
    totals, taken = Counter(kinds), Counter[tuple[bytes, bytes]]()
    kept, remaining = [], len(kinds)
    for index, kind in enumerate(kinds):
        if taken[kind] < PARSED_REPEATS:
            taken[kind] += 1
            repeats = 1 if taken[kind] < PARSED_REPEATS else totals[kind] - PARSED_REPEATS + 1
            kept.append((index, repeats))
            if not (remaining := remaining - repeats):
                break
    return kept
