"""Sort the lines about op models into each process's maps, its refusals and its calls."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import islice
from typing import NamedTuple

import stringzilla

from logscope.opmatch.entries import Entry, read_entry
from logscope.opmatch.maps import Maps
from logscope.opmatch.passages import Passage, read_passage
from logscope.opmatch.refusals import FINAL, NOT_STATIC, Refusal, models_used_before, read_refusal
from logscope.parse.filenames import is_cann_log
from logscope.scan.watch import Page, Place

MOST_MODELS = 40_000
MOST_REFUSALS = 1000
MOST_CALLS = 50_000

# The rest of a call's line, and any lines pasted under it.
_CALL_TEXT = (
    rb"aclOp =( ?OpType: [^\n]*(?:\n[^\[\n][^\n]*Desc\[[^\n]*|\n[# ]*Attr: [^\n]*)*|\s*\n.*)"
)
_CALL_MARKS = (b"ExecuteAsync ", b"ExecuteAsync::", b"ExecuteAsyncV2::")
_COMPILE_MARKS = (b"aclopCompile::", b"aclopCompileV2::")
_FIRST_INIT = re.compile(r"successfully execute aclInit(?!, aclInitRefCount is (?!1\b))")
_ANSWERS = (b"model success", b"memory success", b"aclOpMap success", b"fail from static map")

Process = tuple[str, int | None]  # a folder, since hosts and containers share pids, and a pid


class Call(NamedTuple):
    passage: Passage
    text: bytes
    counters: list[Counter[bytes]]  # by kind of line; the later kinds only echo the first

    @property
    def times(self) -> int:
        return next(counter[self.text] for counter in self.counters if self.text in counter)


def process_of(entry: Entry) -> Process:
    return entry.file.rpartition("/")[0] if is_cann_log(entry.file) else "", entry.pid


class Gathered:
    def __init__(self) -> None:
        self.maps: defaultdict[Process, Maps] = defaultdict(Maps)
        self.refusals: dict[Hashable, Refusal] = {}
        self.calls: dict[Hashable, Call] = {}
        self._counts: defaultdict[bytes, Counter[bytes]] = defaultdict(Counter)
        self.answered = False  # some line says how a lookup went, so the replay need not
        self.lost: Counter[str] = Counter()  # what went past a limit
        self.models = 0
        self._used: dict[Process, set[str]] = {}

    def see(self, place: Place) -> None:
        entry = read_entry(place)
        text, maps = entry.text, self.maps[process_of(entry)]
        if "Register model" in text or "Map::Insert IN" in text or "Insert success" in text:
            self._load(place, entry, maps)
        elif FINAL.search(text) or NOT_STATIC in text:
            self.answered = True
            if entry.level not in ("WARNING", "INFO", "DEBUG") and "[WARNING]" not in text:
                self._refuse(place, entry)
        else:
            self.note(entry)

    def note(self, entry: Entry) -> None:
        """Take a line that needs no look at its neighbours."""
        text, maps = entry.text, self.maps[process_of(entry)]
        if "into HashMap success" in text:
            maps.note_stored(entry)
        elif "cnt is " in text:
            maps.note_count(entry)
        elif "Map::Aging IN" in text:
            maps.note_eviction(entry)
        elif "The model is " in text or "Insert modeldef" in text:
            maps.note_kind(entry, "dynamic shape" in text)
        elif _FIRST_INIT.search(text):
            maps.starts.append(entry)
        elif "execute aclopSetModelDir" in text or "No model is loaded" in text:
            maps.loads.append(entry)

    def _load(self, place: Place, entry: Entry, maps: Maps) -> None:
        if self.models >= MOST_MODELS:
            self.lost["models"] += "Register model" in entry.text
        elif passage := read_passage(place, entry):
            before = maps.size
            (maps.register if "Register model" in entry.text else maps.insert)(passage)
            self.models += maps.size - before

    def _refuse(self, place: Place, entry: Entry) -> None:
        if not (refusal := read_refusal(place, entry)):
            return
        process = process_of(entry)
        maps = self.maps[process]
        key = process, len(maps.starts), refusal.call.text if refusal.call else refusal.op_type
        if known := self.refusals.get(key):
            known.count += 1
        elif len(self.refusals) < MOST_REFUSALS:
            self.refusals[key] = refusal
            if refusal.call and process not in self._used:
                self._used[process] = models_used_before(place, entry)
            refusal.past_limit = bool(self.lost["models"])
            refusal.models_used = self._used.get(process, set())
        else:
            self.lost["refusals"] += 1

    def index_calls(self, page: Page, compiles: bool) -> None:
        """Count each distinct call. Only its first line is read as a line."""
        for marks in (_CALL_MARKS, _COMPILE_MARKS)[: 1 + compiles]:
            for mark in marks:
                if stringzilla.contains(page.data, mark + b"aclOp"):
                    self._index(page, mark, marks)

    def _index(self, page: Page, mark: bytes, marks: tuple[bytes, ...]) -> None:
        counts = self._counts[mark]
        known = len(counts)
        counts.update(re.findall(re.escape(mark) + _CALL_TEXT, page.data))
        while len(counts) > MOST_CALLS:
            self.lost["calls"] += counts.popitem()[1]
        newest = list(islice(reversed(counts), len(counts) - known))
        fresh = [text for text in reversed(newest) if (marks, text) not in self.calls]
        offsets, at = [], 0
        for text in fresh:  # in the order of their first lines
            at = page.data.find(mark + b"aclOp =" + text, at)
            offsets.append(at)
        for text, place in zip(fresh, page.places(offsets), strict=False):
            if passage := read_passage(place, read_entry(place)):
                self.calls[marks, text] = Call(passage, text, [self._counts[m] for m in marks])

    def forget(self, files: set[str]) -> None:
        """Leave out the files of other runs."""
        self.refusals = {k: r for k, r in self.refusals.items() if r.entry.file not in files}
        self.calls = {k: c for k, c in self.calls.items() if c.passage.entry.file not in files}
        for maps in self.maps.values():
            for models in maps.models.values():
                models[:] = [model for model in models if model.first.file not in files]

    def look_for_answers(self, page: Page) -> None:
        self.answered = self.answered or any(stringzilla.contains(page.data, a) for a in _ANSWERS)
