"""Search blocks for trigger literals, on several cores."""

import os
import threading
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import stringzilla

from logscope.scan.blocks import BLOCK_BYTES
from logscope.scan.cleaning import cleaned
from logscope.scan.encodings import misread_spellings
from logscope.scan.repeats import PARSED_REPEATS, Hit, is_flood, is_varied, thin, thinned_flood
from logscope.scan.searches import (
    CODE,
    IN_A_NAME,
    Codes,
    Search,
    bulk_search_for,
    dense_search_for,
    record_search_for,
    search_for,
)
from logscope.scan.streaks import Streak
from logscope.scan.tracebacks import without_repeats

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

# More threads only queue for the interpreter lock.
_THREADS = min(os.cpu_count() or 1, 4)
_PIECE_BYTES = 1 << 15
_SMALL_BYTES = 1 << 18  # a second search of this costs next to nothing
_TINY_BYTES = 1 << 13  # trying each trigger on this is quicker than building a search for all
_FULLY_SAMPLED_BLOCKS = 8
_NEWLINE = ord("\n")
_BULK_BYTES = 1 << 23  # only past this does the bulk search repay its building
_USUAL_BLOCK_BYTES = 3 << 20
LONGEST_TRIGGER = 256
_KEPT_HEAP_BYTES = 1 << 24
HEADER_MARK = b"):20"  # where a record's process ends and its date begins


Mark = tuple[str, int]  # a watched trigger, and where it is


class Block(NamedTuple):
    data: bytes
    lines: int
    hits: list[Hit]
    only_records: bool
    marks: list[Mark]
    varied: bool = False  # each line is an error of its own; hits are those that a rule may know


class Watched(NamedTuple):
    """Literals that make no hit, but mark a line for a watcher.

    They are too many to seek in every block, so only at a stream's start and where a gate,
    an error or a console's hit is.
    """

    triggers: tuple[str, ...] = ()
    gates: tuple[str, ...] = ()  # of the triggers

    def marks_in(self, data: bytes) -> list[Mark]:
        search = search_for(self.triggers, len(data) >= _SMALL_BYTES)
        return [(self.triggers[n], at) for n, at, _ in search(data)]


class Scanner:
    """Where every line is a record, levels rule out all but a few triggers, and SIMD finds those.

    Anywhere else, all the triggers are searched for, at a twentieth of that speed.
    """

    def __init__(
        self,
        triggers: Iterable[str],
        record_triggers: Iterable[str],
        watched: Watched,
        exact: bool,
        codes: Codes,
        streaks: Iterable[Streak] = (),
        rule_triggers: Iterable[str] = (),
    ) -> None:
        """Unless `exact`, the repeats in a flood are only counted, and `streaks` are skipped."""
        self._codes, self._code_starts = codes, frozenset(codes.starts)
        self._exact = exact
        self._rule_triggers = rule_triggers
        self._streaks = () if exact else tuple(streaks)
        self._watched = watched
        self._in_consoles, self._in_records = list(triggers), sorted(set(record_triggers))
        self._searched_bytes = 0
        self._building = threading.Lock()
        self._search_for = cache(self._build_search)

    @cached_property
    def misread(self) -> dict[str, str]:
        return misread_spellings(self._in_consoles)

    @cached_property
    def words(self) -> str:
        return "\n".join(self._in_consoles)

    @cached_property
    def _in_any_encoding(self) -> list[str]:
        return sorted({*self._in_consoles, *self.misread})

    def _triggers(self, only_records: bool) -> list[str]:
        return self._in_records if only_records else self._in_any_encoding

    def _build_search(self, only_records: bool, long_input: bool) -> Search:
        triggers = (*self._triggers(only_records), *self._watched.gates)
        if only_records:
            return record_search_for(triggers)
        return bulk_search_for(triggers, self._codes) if long_input else search_for(triggers, False)

    def hits_in(self, data: bytes, only_records: bool) -> list[Hit]:
        return self._find_hits(data, only_records)[0]

    def scan(self, blocks: Iterator[bytes], only_records: bool) -> Iterator[Block]:
        """Blocks in their order. The threads start only for a stream long enough to repay them.

        `only_records` vouches that the stream holds nothing else, which saves checking each block.
        """
        ahead: deque[Future[list[Block]]] = deque()
        for number, data in enumerate(blocks):
            # Lines are counted here, so that the threads seldom need the interpreter lock.
            if only_records:
                lines = records = stringzilla.count(data, b"\n")
                task = partial(self._scan_records, data, lines, number)
            else:
                data, lines, records = _counted(cleaned(data))
                task = partial(self._scan_block, data, lines, records, number)
            if not number and len(data) < BLOCK_BYTES:
                yield from task()
                continue
            # Records are searched as fast as this thread reads them, so it needs a core too.
            threads = max(_THREADS - (records >= lines), 1)
            ahead.append(_pool(os.getpid(), threads).submit(task))
            while len(ahead) > (2 * threads if len(data) < _USUAL_BLOCK_BYTES else 1):
                yield from ahead.popleft().result()
        for future in ahead:
            yield from future.result()

    def _scan_records(self, data: bytes, lines: int, number: int) -> list[Block]:
        return [self._search(cleaned(data, only_records=True), lines, True, number)]

    def _scan_block(self, data: bytes, lines: int, records: int, number: int) -> list[Block]:
        if records >= lines:
            return [self._search(data, lines, records > 0, number)]
        for streak in self._streaks:
            data = streak.emptied(data, lines)
        if records < 0.9 * lines:
            return [self._search_console(data, lines, number)]
        # A few stray lines should not slow the records around them.
        counted = (_counted(piece) for piece in _pieces(data))
        return [self._search(piece, n, found == n > 0, number) for piece, n, found in counted]

    def _search_console(self, data: bytes, lines: int, number: int) -> Block:
        data, counted = (data, []) if self._exact else without_repeats(data)
        block = self._search(data, lines, False, number)
        for start, end, repeats in counted:
            first = bisect_left(block.hits, start, key=itemgetter(1))
            for at in range(first, bisect_left(block.hits, end, key=itemgetter(1))):
                block.hits[at] = (*block.hits[at][:3], repeats)
        return block

    def _search(self, data: bytes, lines: int, only_records: bool, number: int) -> Block:
        thinning, gated, varied = only_records and not self._exact, False, False
        if not (flood := thinning and is_flood(data, lines)):
            hits, gated = self._find_hits(data, only_records)
            hits = list(thin(data, hits)) if thinning else hits
        elif varied := is_varied(data):
            search = dense_search_for(tuple(self._rule_triggers))
            places = (at for _, at, _ in search(data))
            hits = list(lines_at(data, places))
        else:  # the longer a flood lasts, the less one more sample of it tells
            hits = thinned_flood(data, PARSED_REPEATS if number < _FULLY_SAMPLED_BLOCKS else 2)
        loud = flood or any(not only_records or data.startswith(b"[ERROR]", hit[1]) for hit in hits)
        opening = not number or len(data) < _SMALL_BYTES
        marks = (
            self._watched.marks_in(data)
            if self._watched.triggers and (opening or loud or gated)
            else []
        )
        return Block(data, lines, hits, only_records, marks, varied)

    def _find_hits(self, data: bytes, only_records: bool) -> tuple[list[Hit], bool]:
        """The lines with a trigger, and whether a gate was met."""
        self._searched_bytes += 0 if only_records else len(data)
        if not only_records and self._searched_bytes < _TINY_BYTES and _is_plain(data):
            text = data.decode()
            triggers = sorted({trigger for trigger in self._in_consoles if trigger in text})
            search = search_for((*triggers, *self._watched.gates), False)
        else:
            with self._building:  # or each thread would build its own
                triggers = self._triggers(only_records)
                long_input = only_records or self._searched_bytes > _BULK_BYTES
                search = self._search_for(only_records, long_input)
        hits, gated, number, end = [], False, 0, 0
        # In windows, so that one endless line full of triggers makes no endless list of them.
        size = _USUAL_BLOCK_BYTES if len(data) < _USUAL_BLOCK_BYTES else _SMALL_BYTES
        for window in range(0, len(data), size):
            part = data[window : window + size + LONGEST_TRIGGER] if end < window + size else b""
            for index, at, _ in search(part):
                if index >= len(triggers):
                    gated = True
                # A trigger may begin with the newline before its line.
                elif (at := window + at + (part[at] == _NEWLINE)) >= end:
                    in_a_name = index != CODE and data[at - 1] in IN_A_NAME
                    if in_a_name and triggers[index] in self._code_starts:
                        continue
                    start = data.rfind(b"\n", 0, at) + 1
                    if start:
                        number += 1 if start == end + 1 else _newlines(data, end, start)
                    end = line_end(data, at)
                    hits.append((number, start, end, 1))
        return hits, gated


@cache
def _pool(pid: int, threads: int) -> "ThreadPoolExecutor":
    """One for each process, since a forked copy has none of its threads."""
    from concurrent.futures import ThreadPoolExecutor

    # Freeing one large buffer makes glibc keep its heap, instead of returning each block's
    # pages to the kernel and faulting them in again.
    bytes(_KEPT_HEAP_BYTES)
    return ThreadPoolExecutor(threads)


def lines_at(data: bytes, places: Iterable[int]) -> Iterator[Hit]:
    """The line around each of the ascending offsets, once."""
    number = end = 0
    for at in places:
        if at >= end:
            start = data.rfind(b"\n", 0, at) + 1
            number += _newlines(data, end, start)
            yield number, start, (end := line_end(data, at)), 1


def _is_plain(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data


def _newlines(data: bytes, start: int, end: int) -> int:
    count: int = stringzilla.count(data, b"\n", start, end)
    return count


def line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at)
    return len(data) if end < 0 else end


def _counted(data: bytes) -> tuple[bytes, int, int]:
    """With how many lines it has, and at most how many of them are records."""
    lines = stringzilla.count(data, b"\n")
    bracketed = stringzilla.count(data, b"\n[") if data.startswith(b"\n") else 0
    return data, lines, min(bracketed, stringzilla.count(data, HEADER_MARK)) if bracketed else 0


def _pieces(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = line_end(data, start + _PIECE_BYTES)
        yield data[start:end]
        start = end
