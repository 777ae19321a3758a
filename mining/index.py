"""Pack the statements into the file that logscope/knowledge/statements.py reads."""

import struct
import zlib
from collections import Counter
from itertools import accumulate

from logscope.knowledge.categories import CATEGORIES
from logscope.knowledge.statements import (
    FACTS,
    GAP,
    HEADER,
    PLACES_PER_PAGE,
    ROLES,
    hashes_of,
    phrases_in,
)
from mining.labels import Label
from mining.prints import Print


def packed(mined: dict[str, list[Print]], labels: dict[str, Label]) -> bytes:
    runs = {key: prints[0].runs for key, prints in mined.items()}
    phrases = {key: _phrases(one) for key, one in runs.items()}
    uses = Counter(phrase for some in phrases.values() for phrase in some)
    places = sorted({_place(prints[0]) for prints in mined.values()})
    numbers = {place: number for number, place in enumerate(places)}
    statements = sorted(
        (
            min(
                phrases[key], key=lambda phrase: (uses[phrase], phrase)
            ),  # its rarest is its anchor
            FACTS.pack(
                ROLES.index(labels[key].role),
                CATEGORIES.index(labels[key].category),
                min(len(set(map(_place, prints))), 255),
                numbers[_place(prints[0])],
            )
            + GAP.join(map(hashes_of, runs[key])),
        )
        for key, prints in mined.items()
    )
    parts = [statement for _, statement in statements] + [
        zlib.compress("\n".join(places[at : at + PLACES_PER_PAGE]).encode(), 9)
        for at in range(0, len(places), PLACES_PER_PAGE)
    ]
    count = len(statements) + len(parts) + 1
    starts = accumulate(map(len, parts), initial=HEADER.size + 4 * count)
    table = struct.pack(f"<{count}I", *(anchor for anchor, _ in statements), *starts)
    return b"".join([HEADER.pack(len(statements)), table, *parts])


def _phrases(runs: list[list[str]]) -> set[int]:
    length = min(max(map(len, runs)), 3)
    return {phrase for run in runs for phrase in phrases_in(run, length)}


def _place(one: Print) -> str:
    return "\t".join((one.component, one.repository, one.file, one.function))
