"""The two engines that find many literals at once."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from logscope.scan.encodings import encoded

_BYTES_PER_HIT = 32  # in a block with more hits than that, the calls cost more than they save

Found = list[tuple[int, int, int]]  # a trigger's index, start and end; line by line
Search = Callable[[bytes], Found]


@lru_cache(maxsize=256)
def search_for(triggers: tuple[str, ...], long_input: bool) -> Search:
    """Aho-Corasick, which is quick to build, and the faster for a few dozen triggers."""
    return BytesAhoCorasick(
        list(map(encoded, triggers)),
        matchkind=MatchKind.LeftmostFirst,  # the SIMD search needs it
        implementation=Implementation.DFA if long_input else Implementation.ContiguousNFA,
    ).find_matches_as_indexes


@lru_cache(maxsize=4)
def bulk_search_for(triggers: tuple[str, ...]) -> Search:
    """Hyperscan: twice as fast for thousands of triggers, but it calls Python for each hit."""
    import hyperscan

    literals = list(map(encoded, triggers))
    indexes = [index for index, one in enumerate(literals) if b"\0" not in one]
    database, own = hyperscan.Database(), threading.local()
    database.compile([literals[index] for index in indexes], indexes, literal=True)

    def search(data: bytes) -> Found:
        def add(index: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            found.append((index, end - len(literals[index]), end))
            return len(found) > most

        found: Found = []
        most = len(data) // _BYTES_PER_HIT
        own.scratch = getattr(own, "scratch", None) or hyperscan.Scratch(database)
        if b"\0" not in data:  # which its literals cannot hold
            with suppress(hyperscan.ScanTerminated):
                database.scan(data, add, scratch=own.scratch)
                return found
        return search_for(triggers, False)(data)

    return search
