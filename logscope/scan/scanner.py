"""Search blocks for trigger literals, on several cores."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import stringzilla
from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from logscope.scan.cleaning import cleaned
from logscope.scan.encodings import encoded, misread_spellings
from logscope.scan.repeats import Hit, thin, whole_flood
from logscope.scan.streaks import Streak

# More threads only queue for the interpreter lock.
_THREADS = min(os.cpu_count() or 1, 4)
_PIECE_BYTES = 1 << 15
_SMALL_BYTES = 1 << 18  # a second search of this costs next to nothing
_TINY_BYTES = 1 << 13  # trying each trigger on this is quicker than building a search for all
_NEWLINE = ord("\n")
_IN_A_NAME = frozenset(b"-=/0123456789ABCDEF")
_DFA_BYTES = 1 << 24  # a DFA of every trigger is faster, but repays its building only past this
_DFA_TRIGGER = 20  # characters; more would spare few hits, and make the DFA slow to build
_USUAL_BLOCK_BYTES = 1 << 21
_LONGEST_TRIGGER = 256
_KEPT_HEAP_BYTES = 1 << 24
HEADER_MARK = b"):20"  # where a record's process ends and its date begins


Mark = tuple[str, int]  # a watched trigger, and where it is


class Block(NamedTuple):
    data: bytes
    lines: int
    hits: list[Hit]
    only_records: bool
    marks: list[Mark]


class Watched(NamedTuple):
    """Literals that make no hit, but mark a line for a watcher.

    They are too many to seek in every block, so only at a stream's start and where a gate,
    an error or a console's hit is.
    """

    triggers: tuple[str, ...] = ()
    gates: tuple[str, ...] = ()  # of the triggers

    def marks_in(self, data: bytes) -> list[Mark]:
        search = matcher_for(self.triggers, len(data) >= _SMALL_BYTES)
        return [(self.triggers[n], at) for n, at, _ in search.find_matches_as_indexes(data)]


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
        word_starts: Iterable[str] = (),
        streaks: Iterable[Streak] = (),
    ) -> None:
        """Unless `exact`, the repeats in a flood are only counted, and `streaks` are skipped.

        `word_starts` are the triggers that mean nothing inside a name or a hash.
        """
        self._word_starts = frozenset(word_starts)
        self._exact = exact
        self._streaks = () if exact else tuple(streaks)
        self._watched = watched
        self.misread = misread_spellings(triggers := set(triggers))
        self._triggers = {
            False: sorted({*triggers, *self.misread}),
            True: sorted(set(record_triggers)),
        }
        self.words = "\n".join(triggers)
        self._searched_bytes = 0
        self._building = threading.Lock()
        self._search_for = cache(self._build_search)

    @cached_property
    def console_triggers(self) -> tuple[str, ...]:
        return tuple(trigger[:_DFA_TRIGGER] for trigger in self._triggers[False])

    def _build_search(self, only_records: bool, long_input: bool) -> BytesAhoCorasick:
        triggers = self._triggers[only_records]
        if long_input and not only_records:
            triggers = list(self.console_triggers)
        return matcher_for((*triggers, *self._watched.gates), long_input)

    def scan(self, blocks: Iterator[bytes], only_records: bool) -> Iterator[Block]:
        """Blocks in their order. The threads start only for a stream long enough to repay them.

        `only_records` vouches that the stream holds nothing else, which saves checking each block.
        """
        for data in islice(blocks, 1):
            yield from self._scan_block(data, only_records, opening=True)
        if (data := next(blocks, b"")) == b"":
            return
        from concurrent.futures import ThreadPoolExecutor

        # Freeing one large buffer makes glibc keep its heap, instead of returning each block's
        # pages to the kernel and faulting them in again.
        bytes(_KEPT_HEAP_BYTES)
        with ThreadPoolExecutor(_THREADS) as pool:
            ahead = deque([pool.submit(self._scan_block, data, only_records)])
            for data in blocks:
                ahead.append(pool.submit(self._scan_block, data, only_records))
                while len(ahead) > (2 * _THREADS if len(data) < _USUAL_BLOCK_BYTES else 1):
                    yield from ahead.popleft().result()
            for task in ahead:
                yield from task.result()

    def _scan_block(self, data: bytes, only_records: bool, opening: bool = False) -> list[Block]:
        data = cleaned(data, only_records)
        if only_records:
            return [self._search(data, stringzilla.count(data, b"\n"), True, opening)]
        lines, records = _count_lines(data)
        for streak in self._streaks if records < lines else ():
            data = streak.emptied(data, lines)
        if records == lines or records < 0.9 * lines:
            return [self._search(data, lines, records == lines > 0, opening)]
        # A few stray lines should not slow the records around them.
        counted = ((piece, *_count_lines(piece)) for piece in _pieces(data))
        return [self._search(piece, n, found == n > 0, opening) for piece, n, found in counted]

    def _search(self, data: bytes, lines: int, only_records: bool, opening: bool) -> Block:
        thinning = only_records and not self._exact
        hits, gated = whole_flood(data, lines) if thinning else [], False
        if not hits:
            hits, gated = self._find_hits(data, only_records)
            hits = list(thin(data, hits)) if thinning else hits
        loud = any(not only_records or data.startswith(b"[ERROR]", hit[1]) for hit in hits)
        watched = self._watched.triggers and (opening or loud or gated or len(data) < _SMALL_BYTES)
        return Block(
            data, lines, hits, only_records, self._watched.marks_in(data) if watched else []
        )

    def _find_hits(self, data: bytes, only_records: bool) -> tuple[list[Hit], bool]:
        """The lines with a trigger, and whether a gate was met."""
        self._searched_bytes += 0 if only_records else len(data)
        triggers = self._triggers[only_records]
        if not only_records and self._searched_bytes < _TINY_BYTES:
            triggers = [trigger for trigger in triggers if encoded(trigger) in data]
            search = matcher_for((*triggers, *self._watched.gates), False)
        else:
            with self._building:  # or each thread would build its own
                long_input = only_records or self._searched_bytes > _DFA_BYTES
                search = self._search_for(only_records, long_input)
        hits, gated, number, end = [], False, 0, 0
        # In windows, so that one endless line full of triggers makes no endless list of them.
        size = _USUAL_BLOCK_BYTES if len(data) < _USUAL_BLOCK_BYTES else _SMALL_BYTES
        for window in range(0, len(data), size):
            part = data[window : window + size + _LONGEST_TRIGGER] if end < window + size else b""
            for index, at, _ in search.find_matches_as_indexes(part):
                if index >= len(triggers):
                    gated = True
                # A trigger may begin with the newline before its line.
                elif (at := window + at + (part[at] == _NEWLINE)) >= end:
                    if data[at - 1] in _IN_A_NAME and triggers[index] in self._word_starts:
                        continue
                    start = data.rfind(b"\n", 0, at) + 1
                    if start:
                        number += 1 if start == end + 1 else _newlines(data, end, start)
                    end = line_end(data, at)
                    hits.append((number, start, end, 1))
        return hits, gated


def _newlines(data: bytes, start: int, end: int) -> int:
    count: int = stringzilla.count(data, b"\n", start, end)
    return count


def line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at)
    return len(data) if end < 0 else end


@lru_cache(maxsize=256)
def matcher_for(triggers: tuple[str, ...], long_input: bool) -> BytesAhoCorasick:
    return BytesAhoCorasick(
        list(map(encoded, triggers)),
        matchkind=MatchKind.LeftmostFirst,  # the SIMD search needs it
        implementation=Implementation.DFA if long_input else Implementation.ContiguousNFA,
    )


def _count_lines(data: bytes) -> tuple[int, int]:
    """How many lines there are, and at most how many of them are records."""
    lines = stringzilla.count(data, b"\n")
    bracketed = stringzilla.count(data, b"\n[") if data.startswith(b"\n") else 0
    return lines, min(bracketed, stringzilla.count(data, HEADER_MARK)) if bracketed else 0


def _pieces(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = line_end(data, start + _PIECE_BYTES)
        yield data[start:end]
        start = end
