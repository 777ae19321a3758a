"""Count the repeats in a flood of ERROR records instead of parsing each."""

from collections.abc import Iterator
from itertools import groupby

SMALLEST_FLOOD = 256
PARSED_REPEATS = 8

Hit = tuple[int, int, int, int]  # line number within the block, start, end, lines it stands for

_NUMBER_BYTES = b"0123456789abcdef"


def thin(data: bytes, hits: list[Hit]) -> Iterator[Hit]:
    """Keep the first few of each process's records that differ only in numbers; count the rest."""
    for is_error, group in groupby(hits, lambda hit: data.startswith(b"[ERROR] ", hit[1])):
        run = list(group)
        yield from _thin_flood(data, run) if is_error and len(run) >= SMALLEST_FLOOD else run


def _thin_flood(data: bytes, flood: list[Hit]) -> list[Hit]:
    alike: dict[tuple[bytes, bytes], list[Hit]] = {}
    for hit in flood:
        line = data[hit[1] : hit[2]]
        module_and_pid = line[: line.find(b",")]
        alike.setdefault((module_and_pid, line.translate(None, _NUMBER_BYTES)), []).append(hit)
    kept = []
    for repeats in alike.values():
        *first, (number, start, end, _) = repeats[:PARSED_REPEATS]
        kept += [*first, (number, start, end, len(repeats) - len(first))]
    return sorted(kept)
