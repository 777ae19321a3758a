"""Rebuild what a process had loaded when it made a call, and rank those models against it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from math import inf

from logscope.opmatch.compare import (
    HOST,
    UNKNOWN_RANK,
    Mismatch,
    Release,
    mismatches,
    shows,
    weight_of,
)
from logscope.opmatch.entries import Entry
from logscope.opmatch.gather import Gathered, process_of
from logscope.opmatch.maps import Maps, Model
from logscope.opmatch.refusals import Refusal, is_compile
from logscope.opmatch.shortlist import Shortlist
from logscope.parse.descriptors import Op
from logscope.parse.keys import Readings, common_reading, parse_key

_INPUT_KEY = re.compile(r"inputDesc = (\S+\|)")
_MANY_MODELS = 100
_UNSEEN_COST = 0.9  # of a difference that only other models reach far enough to show

Ranked = list[tuple[Model, list[Mismatch]]]


class Replay:
    def __init__(self, gathered: Gathered) -> None:
        self.gathered = gathered
        for maps in gathered.maps.values():
            maps.settle()
        self.shortlist = cache(lambda maps, op_type: Shortlist(maps.models.get(op_type, [])))

    @cached_property
    def models(self) -> list[Model]:
        groups = (group for maps in self.gathered.maps.values() for group in maps.models.values())
        return [model for group in groups for model in group]

    def lookup(self, refusal: Refusal) -> "Lookup":
        """A line that lost its header may be any process's."""
        process = process_of(refusal.entry)
        maps = [
            maps
            for (folder, pid), maps in self.gathered.maps.items()
            if None in (pid, process[1])
            or (pid == process[1] and (folder == process[0] or not (folder and process[0])))
        ]
        return Lookup(self, refusal, maps)


class Lookup:
    """One call, and the maps as they stood."""

    def __init__(self, replay: Replay, refusal: Refusal, maps: list[Maps]) -> None:
        self._replay = replay
        self.refusal = refusal
        self._maps = maps
        self._entry = entry = refusal.entry
        starts = [start for one in maps for start in one.starts if start.precedes(entry)]
        self._start = max(starts, key=lambda start: (start.time, start.line), default=None)

    def count(self, op_type: str) -> int:
        return sum(len(self._numbers(maps.models.get(op_type, []))) for maps in self._maps)

    def _numbers(self, models: list[Model]) -> Sequence[int]:
        """Indexes of the models that were loaded by then. A long list is no paste, so is sorted."""
        if len(models) <= _MANY_MODELS:
            return [n for n, model in enumerate(models) if self._in_this_run(model.first)]
        if None in (self._entry.pid, models[0].first.pid):
            return range(len(models))
        entry, start = self._entry, self._start
        first = bisect_left(models, True, key=lambda one: not start or start.precedes(one.first))
        return range(
            first, bisect_left(models, True, key=lambda one: not one.first.precedes(entry))
        )

    def _models(self, shortlisted: bool) -> Iterator[Model]:
        for maps in self._maps:
            numbers = self._numbers(models := maps.models.get(self.refusal.op_type, []))
            if shortlisted and isinstance(numbers, range):
                shortlist = self._replay.shortlist(maps, self.refusal.op_type)
                numbers = shortlist.closest(self.call, numbers) if self.call else numbers[-1:]
            yield from map(models.__getitem__, numbers)

    @cached_property
    def op_types(self) -> list[str]:
        names = dict.fromkeys(name for maps in self._maps for name in maps.models)
        return [name for name in names if self.count(name)]

    def is_evicted(self, model: Model) -> bool:
        return bool(model.evicted and model.evicted.precedes(self._entry))

    @property
    def from_the_start(self) -> bool:
        """Whether the log shows every model that the process loaded."""
        return self._has_start and not self.models_are_missing

    @cached_property
    def _has_start(self) -> bool:
        loads = (load for maps in self._maps for load in maps.loads)
        return bool(self._start) or any(self._in_this_run(load) for load in loads)

    @cached_property
    def models_are_missing(self) -> bool:
        """Whether the log lacks its start, or ACL counted or matched an unlogged model."""
        if self.refusal.in_whole_log and not self._has_start:
            return True
        if self.refusal.past_limit or any(maps.counts_more for maps in self._maps):
            return True
        unknown = self.refusal.models_used.difference(*(maps.paths for maps in self._maps))
        return bool(unknown) and not any("" in maps.paths for maps in self._maps)

    @cached_property
    def input_keys(self) -> list[list[Readings]]:
        keys = (_INPUT_KEY.search(hint.text) for hint in self.refusal.hints)
        return [parsed for key in keys if key and (parsed := parse_key(key[1]))]

    @cached_property
    def call(self) -> Op | None:
        """Failing the call's own line, the key of a failed lookup describes its inputs."""
        if self.refusal.call:
            return self.refusal.call.op
        if not self.input_keys:
            return None
        inputs = tuple(common_reading(readings) for readings in self.input_keys[-1])
        # The retry may have made a host tensor const before the key was printed.
        inputs = tuple(t._replace(is_const=None) if t.memtype == HOST else t for t in inputs)
        return Op(self.refusal.op_type, inputs, (), {}, "", True, False, False)

    @cached_property
    def release(self) -> Release:
        verdict = self.refusal.verdict.text if self.refusal.verdict else ""
        hints = "\n".join(hint.text for hint in self.refusal.hints)
        if "MatchOpModel opName" in verdict or any(maps.hashed for maps in self._maps):
            return Release(hashed=True, compares_ranges=True, retries_const=True)
        by_hash, by_key = "hashMap_ is empty" in hints, "Match op " in hints
        has_fuzz = any(m.op.fuzz is not None for m in islice(self._models(shortlisted=False), 1))
        retried = self._retried()
        return Release(
            hashed=False if by_hash or by_key else None,
            compares_ranges=True if by_hash else False if by_key else None,
            retries_const=True if retried is None and has_fuzz else retried,
        )

    def _retried(self) -> bool | None:
        """A dynamic lookup's last key shows host tensors as const if they were retried so."""
        hosts = [[t[0] for t in key if t[0].memtype == HOST] for key in self.input_keys]
        if not hosts or not hosts[-1]:
            return None
        if all(tensor.is_const for tensor in hosts[-1]):
            return True
        last = self.input_keys[-1]
        dynamic = any(r.has_unknown_dim for readings in last for r in readings)
        return False if dynamic else None

    def compare(self, model: Model) -> list[Mismatch]:
        call = self.refusal.call
        compiling = bool(call and is_compile(call))
        if not self.call:
            return []
        return mismatches(model.op, model.dynamic, self.call, self.release, compiling)

    @cached_property
    def ranked(self) -> Ranked:
        return self.rank(shortlisted=True)

    def rank(self, shortlisted: bool = False) -> Ranked:
        """The models of the call's op type, closest first."""
        # Of equals, the newest is the likeliest to have been made for this call.
        newest_first = reversed(list(self._models(shortlisted)))
        compared = [(model, self.compare(model)) for model in newest_first]
        # A model must not look close only because it is cut early.
        reach = max((_reach(model.op) for model, _ in compared), default=None)
        fullest = [set(found) for model, found in compared if _reach(model.op) == reach]
        shared = set.intersection(*fullest) if fullest else set()
        return sorted(compared, key=lambda pair: self._distance(pair[0], pair[1], shared))

    def _distance(
        self, model: Model, found: list[Mismatch], shared: set[Mismatch]
    ) -> tuple[object, ...]:
        certain = [mismatch for mismatch in found if mismatch.certain]
        weight = weight_of(found)
        if certain:
            weight += _UNSEEN_COST * sum(not (m in found or shows(model.op, m)) for m in shared)
        catch_all = sum(t.shape == UNKNOWN_RANK for t in model.op.inputs)
        return (
            weight,
            bool(certain) and not model.op.all_attrs,
            len({mismatch.field for mismatch in certain}),
            sum(mismatch.size for mismatch in certain),
            len(found),
            # An evicted model that fits explains the refusal better than a loaded one that fits.
            self.is_evicted(model) == bool(certain),
            catch_all,
        )

    def _in_this_run(self, entry: Entry) -> bool:
        """Whether the line is from this run, before the call.

        A container gives each run one pid.
        """
        if entry.pid is None or self._entry.pid is None:
            return True
        return entry.precedes(self._entry) and (not self._start or self._start.precedes(entry))


def _reach(op: Op) -> float:
    """How many tensors and attrs come before the cut."""
    return inf if op.all_attrs else len(op.inputs) + len(op.outputs) + len(op.attrs)
