"""Find the statement of the vendor's source that printed a line.

patterns/model/statements.bin holds a one-byte hash of each word of a statement, and facts about it;
none of its text. `python -m mining` writes it. It is mapped, so a line reads only a few pages.
"""

import re
import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from logscope.knowledge.categories import CATEGORIES
from logscope.places import MODEL

INDEX = MODEL / "statements.bin"
ROLES = ("origin", "passes-on", "invariant")
# The file: a header; each statement's anchor, sorted; where each statement and each page of places
# begins; the statements, as facts and then hashes; and the compressed pages.
HEADER = struct.Struct("<I")  # how many statements
FACTS = struct.Struct("<BBBI")  # role, category, how many places print it, and the first of them
PLACES_PER_PAGE = 128
GAP = b"\0"  # between two runs of hashes, where a value is filled in

_WORD = r"[a-z]{2,}|[\u4e00-\u9fff]"
_LONGEST_TEXT = 600
_LEAST_SHARE = 0.5  # of a message's words, that a short statement must account for
ENOUGH_WORDS = 7  # this many matching words are no coincidence


class Statement(NamedTuple):
    role: str
    category: str
    words: int  # how many of the line's words it accounts for
    places: int  # how many statements have these words
    place: int

    def where(self) -> list[str]:
        """The component, repository, file and function of the first statement with these words."""
        return _index().place(self.place)


def words_in(text: str) -> list[str]:
    """Case, punctuation and numbers are left out, since releases change them."""
    return re.findall(_WORD, text.lower())


def phrases_in(words: Sequence[str], length: int) -> Iterator[int]:
    runs = zip(*(words[n:] for n in range(length)), strict=False)
    return (zlib.crc32(" ".join(run).encode()) for run in runs)


def hashes_of(words: Sequence[str]) -> bytes:
    return bytes(zlib.crc32(word.encode()) % 255 + 1 for word in words)


def find_statement(message: str, function: str = "") -> Statement | None:
    """`function` stood before the message in its record, and may be the message's first word."""
    return _find((*words_in(function),), (*words_in(message[:_LONGEST_TEXT]),))


@lru_cache(maxsize=1024)
def _find(lead: tuple[str, ...], own: tuple[str, ...]) -> Statement | None:
    line, least = hashes_of(words := lead + own), min(ENOUGH_WORDS, _LEAST_SHARE * len(own))
    fitting = [
        (size, facts)
        for anchor in {*phrases_in(words, 2), *phrases_in(words, 3)}
        for facts, runs in _index().anchored_at(anchor)
        if (size := sum(map(len, runs))) >= least and _holds(line, runs)
    ]
    if not fitting:
        return None
    size, (role, category, places, place) = max(fitting)
    return Statement(ROLES[role], CATEGORIES[category], size, places, place)


def _holds(line: bytes, runs: list[bytes]) -> bool:
    at = 0
    for run in runs:
        if (at := line.find(run, at)) < 0:
            return False
        at += len(run)
    return True


class _Index:
    def __init__(self) -> None:
        import mmap

        with INDEX.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        (count,) = HEADER.unpack_from(self._data)
        numbers = memoryview(self._data)[HEADER.size : len(self._data) // 4 * 4].cast("I")
        self._anchors, self._starts = numbers[:count], numbers[count:]

    def anchored_at(self, anchor: int) -> Iterator[tuple[tuple[int, ...], list[bytes]]]:
        at = bisect_left(self._anchors, anchor)
        while at < len(self._anchors) and self._anchors[at] == anchor:
            statement = self._part(at)
            yield FACTS.unpack_from(statement), statement[FACTS.size :].split(GAP)
            at += 1

    def place(self, number: int) -> list[str]:
        page, row = divmod(number, PLACES_PER_PAGE)
        rows = zlib.decompress(self._part(len(self._anchors) + page))
        return rows.decode().split("\n")[row].split("\t")

    def _part(self, number: int) -> bytes:
        return self._data[self._starts[number] : self._starts[number + 1]]


@cache
def _index() -> _Index:
    return _Index()
