"""Read sources one by one, keeping only what a conclusion needs."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from logscope.candidates import Candidate
from logscope.judge.baseline import Baseline
from logscope.judge.survival import excuse_device_noise
from logscope.knowledge import Library
from logscope.knowledge.catalogue import catalogue
from logscope.opmatch.oplog import OpLog
from logscope.parse import RECORD_TRIGGERS, TRIGGERS
from logscope.parse.records import time_span
from logscope.parse.reports import CODE, CODE_STARTS
from logscope.ranks.identities import RankIdentities
from logscope.ranks.last_lines import LastLines
from logscope.ranks.processes import Span, shows_work
from logscope.reading.kernels import KernelDumps
from logscope.reading.walk import Walk
from logscope.scan import Kept, Lines, Scanner, StoredLines, Watch, Watched
from logscope.scan.searches import Codes
from logscope.scan.streaks import Streak
from logscope.sources import Source
from logscope.sources.chunks import Chunks
from logscope.structure import Scope
from logscope.structure.triggers import constant_triggers

_WATCHED = Watched(
    (*OpLog.triggers, *RankIdentities.triggers, *KernelDumps.triggers),
    (*OpLog.gates, *RankIdentities.gates, *KernelDumps.gates),
)


@lru_cache(maxsize=4)
def scanner_for(library: Library, more: tuple[str, ...] = (), exact: bool = False) -> Scanner:
    return Scanner(
        (
            *TRIGGERS,
            *library.scan_triggers,
            *constant_triggers(library.scope_types),
            *catalogue().triggers,
            *more,
        ),
        (*RECORD_TRIGGERS, *library.record_triggers, *more),
        Watched() if exact else _WATCHED,
        exact,
        Codes(CODE_STARTS, CODE),
        [Streak(*type.streak) for type in library.scope_types if type.streak],
        library.triggers,
    )


class OpenSource(NamedTuple):
    source: Source
    walk: Walk
    lines: Lines | StoredLines
    kept: Kept | None
    watch: Watch

    def read(self, chunks: Chunks) -> None:
        self.watch.begin_file(self.source.name, self.kept)
        self.walk.read(self.lines, chunks, self.kept)


class Reading:
    def __init__(
        self,
        library: Library,
        every_call: bool = False,
        keep: bool = False,
        outlined: bool = False,
        baseline: Baseline | None = None,
    ) -> None:
        """With `keep`, each line that was looked at is kept, which is what a digest holds."""
        self.library = library
        self._candidates: defaultdict[str, list[Candidate]] = defaultdict(list)
        self.spans: dict[str, Span] = {}
        self.named: set[str] = set()
        self.overflow = 0
        self.undecoded: dict[str, tuple[int, str]] = {}  # files whose failure may have gone unseen
        self.garbled = False  # some text was not valid
        self.kept: defaultdict[str, Kept] = defaultdict(dict)
        self.op_log, self.rank_identities, self.kernels = (
            OpLog(every_call),
            RankIdentities(),
            KernelDumps(),
        )
        self.last_lines = LastLines()
        self.outlines: dict[str, list[Scope]] = {}
        self._keep, self._outlined, self._baseline = keep, outlined, baseline
        self._watch = Watch(self.op_log, self.rank_identities, self.kernels, self.last_lines)

    def candidates_in(self, files: Iterable[str]) -> list[Candidate]:
        return [candidate for file in files for candidate in self._candidates.get(file, ())]

    def read(self, source: Source) -> None:
        opened = self.open(source)
        opened.read(source.chunks)
        self.close(opened)

    def open(self, source: Source, lines_before: int = 0) -> OpenSource:
        """Several may be open at once, and be read in turn as they grow."""
        walk = Walk(source.name, self.library, self._baseline)
        lines: Lines | StoredLines
        if source.stored:
            lines = StoredLines(self._watch, source.stored.lines)
        else:
            lines = Lines(scanner_for(self.library), self._watch, walk.parser.only_records)
        lines.count = lines_before
        kept = self.kept[source.name] if self._keep else None
        return OpenSource(source, walk, lines, kept, self._watch)

    def close(self, opened: OpenSource) -> None:
        source, walk, lines = opened.source, opened.walk, opened.lines
        name, stored = source.name, source.stored
        if candidates := walk.end():
            self._candidates[name] += candidates
        if self._outlined and walk.outline:
            self.outlines[name] = walk.outline
        if stored:  # a digest lacks the quiet lines, so its last lines prove nothing
            self.last_lines.forget(name)
        self.overflow += walk.overflow
        if isinstance(lines, Lines):
            self.overflow += lines.passed_over
            edges = lines.edges()
            failed = any(one.severity == "error" for one in candidates)
            if lines.undecoded and not failed:
                self.undecoded[name] = lines.undecoded
            # One replaced character is just a record that CANN cut short.
            self.garbled |= any(re.search("\ufffd[^\n]{0,3}\ufffd", text[4:-4]) for text in edges)
            worked = failed or not walk.parser.only_records or shows_work(lines.size, *edges)
            span = Span(name, lines.size, *time_span(*edges), worked)
            earlier = self.spans.get(name, span)  # a followed file may be opened again
            self.spans[name] = span._replace(first=earlier.first or span.first)
        elif stored:
            self.spans[name] = Span(name, stored.size, stored.first, stored.last)
        excuse_device_noise(candidates, self.spans[name].last if name in self.spans else "")
        if source.named:
            self.named.add(name)
