"""Pair any call with any model, for browsing."""

from functools import cached_property
from typing import NamedTuple

from logscope.opmatch.compare import Mismatch
from logscope.opmatch.entries import Entry
from logscope.opmatch.maps import Model
from logscope.opmatch.refusals import Refusal
from logscope.opmatch.replay import Lookup
from logscope.opmatch.results import Candidate, Diff, Difference, Failure
from logscope.opmatch.verdicts import to_candidate


class Caller(NamedTuple):
    lookup: Lookup
    times: int
    failure: Failure | None = None

    @property
    def op_type(self) -> str:
        return self.lookup.refusal.op_type


class Pair(NamedTuple):
    caller: Caller | None
    model: Model | None
    found: list[Mismatch] | None = None  # compared only when it is looked at, if None

    @property
    def candidate(self) -> Candidate | None:
        if not (self.caller and self.model):
            return None
        lookup = self.caller.lookup
        found = lookup.compare(self.model) if self.found is None else self.found
        return to_candidate(lookup, self.model, found)

    @property
    def failure(self) -> Failure | None:
        """The verdict, if it is about this pair."""
        failure = self.caller and self.caller.failure
        if failure and failure.candidates and failure.candidates[0].model is not self.model:
            return None
        return failure or None

    @property
    def differences(self) -> list[Difference]:
        candidate, failure = self.candidate, self.failure
        own = candidate.differences if candidate else []
        return failure.differences if failure and (failure.candidates or not own) else own

    @property
    def lines(self) -> list[Entry]:
        model, refusal = self.model, self.caller and self.caller.lookup.refusal
        passages = [model.inserted, model.registered] if model else []
        passages += [refusal.call] if refusal else []
        lines = [line for passage in passages if passage for line in passage.lines]
        more = [model and model.evicted, *([*refusal.hints, refusal.verdict] if refusal else [])]
        return list(dict.fromkeys(lines + [line for line in more if line]))


class Browser:
    def __init__(self, diff: Diff) -> None:
        self._replay = replay = diff.replay
        self.refused = [Caller(replay.lookup(f.refusal), f.count, f) for f in diff.failures]

    @cached_property
    def calls(self) -> list[Caller]:
        refused = {call.text for one in self.refused if (call := one.lookup.refusal.call)}
        return self.refused + [
            Caller(self._replay.lookup(Refusal(None, call.passage, [])), call.times)
            for call in self._replay.gathered.calls.values()
            if call.passage.text not in refused
        ]

    def map(self, dynamic: bool) -> list[Model]:
        return [model for model in self._replay.models if model.dynamic == dynamic]

    def models_for(self, caller: Caller, any_type: bool) -> list[Pair]:
        ranked = caller.lookup.rank()
        pairs = [Pair(caller, model, found) for model, found in ranked]
        if any_type:
            listed = {model for model, _ in ranked}
            pairs += [Pair(caller, model) for model in self._replay.models if model not in listed]
        return pairs or [Pair(caller, None)]

    def calls_for(self, model: Model, any_type: bool) -> list[Pair]:
        """Pair the model with calls: those of its op type come first, closest first."""
        op_type = model.passage.op_type
        same = (one for one in self.calls if one.op_type == op_type)
        pairs = [Pair(caller, model, caller.lookup.compare(model)) for caller in same]
        pairs.sort(key=lambda pair: len(pair.found or ()))
        if any_type:
            pairs += [Pair(one, model) for one in self.calls if one.op_type != op_type]
        return pairs or [Pair(None, model)]
