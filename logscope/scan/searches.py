"""Searches for many literals at once."""

import threading
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from logscope.scan.encodings import encoded

_BYTES_PER_HIT = 2048  # in a block with more hits than that, the calls cost more than they save
_LONGEST_IN_A_DFA = 20  # characters; more would spare few hits, and make it slow to build

_SIMD_GROUPS, _SHORTEST_END = 8, 8
_BUILDING = threading.Lock()
IN_A_NAME = b"-=/0123456789ABCDEF"
CODE = -1  # in place of a trigger's index, for a whole code

Found = list[tuple[int, int, int]]  # a trigger's index, start and end; line by line
Search = Callable[[bytes], Found]


class Codes(NamedTuple):
    """Error codes, which mean nothing after a character of `IN_A_NAME`, as in a name or a hash."""

    starts: tuple[str, ...]  # they are among the triggers
    pattern: str


@lru_cache(maxsize=256)
def search_for(triggers: tuple[str, ...], long_input: bool) -> Search:
    """Aho-Corasick, which is quick to build, and the faster for a few dozen triggers."""
    return BytesAhoCorasick(
        list(map(encoded, triggers)),
        matchkind=MatchKind.LeftmostFirst,  # the SIMD search needs it
        implementation=Implementation.DFA if long_input else Implementation.ContiguousNFA,
    ).find_matches_as_indexes


def dense_search_for(triggers: tuple[str, ...]) -> Search:
    """For thousands of triggers and many hits. It also finds lines with only a trigger's start."""
    with _BUILDING:  # or each thread would build its own
        return search_for(tuple(trigger[:_LONGEST_IN_A_DFA] for trigger in triggers), True)


def record_search_for(triggers: tuple[str, ...]) -> Search:
    """Twice as fast on records, at the price of also finding lines with only a trigger's end.

    The SIMD search deals its literals into groups, and stops wherever four bytes could be a mix of
    the starts of one group. So each literal starts at its rarest part, and like ones share a group.
    """
    ends = list(map(_rarest_end, triggers))
    alike = sorted(range(len(ends)), key=lambda n: [ord(one) >> 4 for one in ends[n][:4]])
    cuts = pairwise(n * len(alike) // _SIMD_GROUPS for n in range(_SIMD_GROUPS + 1))
    groups = sorted((alike[start:end] for start, end in cuts), key=len, reverse=True)
    order = [n for dealt in zip_longest(*groups) for n in dealt if n is not None]
    find = search_for(tuple(ends[n] for n in order), True)
    return lambda data: [(order[n], start, end) for n, start, end in find(data)]


def _rarest_end(trigger: str) -> str:
    ends = (trigger[at:] for at in range(max(len(trigger) - _SHORTEST_END, 0) + 1))
    return min(ends, key=lambda end: sum(one.islower() or one == " " for one in end[:4]))


@lru_cache(maxsize=4)
def bulk_search_for(triggers: tuple[str, ...], codes: Codes) -> Search:
    """Hyperscan: twice as fast for thousands of triggers, but it calls Python for each hit."""
    import hyperscan

    # One pattern stands for all the codes' starts, and for the character before them.
    starts = set(codes.starts)
    patterns = {n: _escaped(encoded(one)) for n, one in enumerate(triggers) if one not in starts}
    patterns[CODE] = b"[^%b]%b" % (_escaped(IN_A_NAME), codes.pattern.encode())
    lengths = {n: len(encoded(one)) for n, one in enumerate(triggers)} | {CODE: 1}
    indexes, database, own = list(patterns), hyperscan.Database(), threading.local()
    database.compile(list(patterns.values()), list(range(len(indexes))))

    def search(data: bytes) -> Found:
        def add(number: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            found.append((index := indexes[number], end - lengths[index], end))
            return len(found) * _BYTES_PER_HIT > len(data)

        found: Found = []
        own.scratch = getattr(own, "scratch", None) or hyperscan.Scratch(database)
        try:
            database.scan(data, add, scratch=own.scratch)
        except hyperscan.ScanTerminated:
            return dense_search_for(triggers)(data)
        return found

    return search


def _escaped(literal: bytes) -> bytes:
    return b"\\x" + literal.hex("x").encode().replace(b"x", b"\\x")
