"""Say why each call was refused, and what the log leaves unseen."""

from collections.abc import Hashable, Iterator
from difflib import get_close_matches

from logscope.findings import Location
from logscope.messages import Language, say
from logscope.opmatch.compare import Mismatch, weight_of
from logscope.opmatch.maps import Model
from logscope.opmatch.refusals import NOT_STATIC, Refusal, is_compile
from logscope.opmatch.replay import Lookup, Replay
from logscope.opmatch.results import Candidate, Difference, Failure
from logscope.opmatch.suspects import suspicions
from logscope.opmatch.table import describe
from logscope.opmatch.values import field_texts
from logscope.opmatch.wording import ways_out

MOST_CANDIDATES = 20


def find_failures(replay: Replay, language: Language) -> list[Failure]:
    """Each distinct refused call; the same one in several processes is counted together."""
    merged: dict[Hashable, Failure] = {}
    for lookup in _refused(replay):
        failure = judge(lookup, language)
        call = lookup.refusal.call
        key = failure.op_type, call and call.text, tuple(failure.differences)
        if (known := merged.setdefault(key, failure)) is not failure:
            known.count += failure.count
    # A console's error report repeats a refusal that CANN's own log tells in full.
    recorded = {f.op_type for f in merged.values() if f.refusal.call or f.refusal.entry.level}
    return [
        failure
        for failure in merged.values()
        if failure.refusal.call
        or failure.refusal.entry.level
        or not (recorded and failure.op_type in (*recorded, ""))
    ]


def _refused(replay: Replay) -> Iterator[Lookup]:
    gathered = replay.gathered
    yield from map(replay.lookup, gathered.refusals.values())
    if gathered.answered:
        return
    for call in gathered.calls.values():
        refusal = Refusal(None, call.passage, [])
        refusal.count = call.times
        lookup = replay.lookup(refusal)
        if lookup.ranked:
            refused = all(found for _, found in lookup.ranked)
        else:  # with more than a pair pasted, the model may just have been left out
            refused = gathered.models == 1 and bool(lookup.op_types)
        if refused and not is_compile(call.passage):
            yield lookup


def judge(lookup: Lookup, language: Language) -> Failure:
    refusal = lookup.refusal
    candidates = [to_candidate(lookup, *pair) for pair in lookup.ranked[:MOST_CANDIDATES]]
    verdict = _Verdict(lookup, language)
    failure = Failure(
        op_type=refusal.op_type,
        location=Location(refusal.entry.file, refusal.entry.line),
        count=refusal.count,
        candidates=candidates,
        models=lookup.count(refusal.op_type),
        differences=verdict.differences,
        unseen=verdict.unseen,
        fixes=[],
        refusal=refusal,
        call=lookup.call,
    )
    failure.fixes = ways_out(failure, language)
    return failure


def to_candidate(lookup: Lookup, model: Model, found: list[Mismatch]) -> Candidate:
    entry, call = (model.registered or model.passage).entry, lookup.call
    return Candidate(
        path=model.path,
        map=model.map,
        location=Location(entry.file, entry.line),
        evicted=lookup.is_evicted(model),
        differences=describe(found, model, call) if call else [],
        model=model,
    )


def _has_value_range(lookup: Lookup) -> bool:
    """Besides an unknown dim, only a value range makes ACL say that a call is not static."""
    call = lookup.call
    if not (call and call.all_outputs and NOT_STATIC in lookup.refusal.entry.text):
        return False
    return not any(tensor.has_unknown_dim for tensor in call.tensors.values())


class _Verdict:
    def __init__(self, lookup: Lookup, language: Language) -> None:
        self.differences: list[Difference] = []
        self.unseen: list[str] = []
        self._lookup = lookup
        self._language: Language = language
        self._explain_missing_call()
        if _has_value_range(lookup):
            self._note_unseen("call-value-range")
        elif lookup.ranked:
            self._judge_closest(*lookup.ranked[0])
        else:
            self._judge_without_models()

    def _note_unseen(self, phrase: str, **values: object) -> None:
        self.unseen.append(say(f"diff.unseen-{phrase}", self._language, **values))

    def _explain_missing_call(self) -> None:
        lookup = self._lookup
        if lookup.refusal.by_handle:
            self._note_unseen("handle")
        elif not lookup.refusal.call:
            self._note_unseen("call")
        if not lookup.refusal.call and lookup.input_keys:
            texts = [[field_texts(reading) for reading in t] for t in lookup.input_keys[-1]]
            inputs = (
                " / ".join("{DataType} {Format} {StorageFormat} {Shape}".format(**r) for r in t)
                for t in texts
            )
            self._note_unseen("key", inputs="; ".join(inputs))

    def _judge_without_models(self) -> None:
        lookup, op_type = self._lookup, self._lookup.refusal.op_type
        tensors = lookup.call.tensors if lookup.call else {}
        self.differences = [
            Difference(where, "Shape", "", str(field_texts(tensor)["Shape"]), True, "unknown-dim")
            for where, tensor in tensors.items()
            if tensor.has_unknown_dim
        ]
        if not lookup.from_the_start:
            self._note_unseen("some-models" if lookup.op_types else "models")
        if op_type and not self.differences and (lookup.op_types or lookup.from_the_start):
            by_lower = {name.lower(): name for name in lookup.op_types}
            near = get_close_matches(op_type.lower(), by_lower, 1, 0.75)
            similar = by_lower[near[0]] if near else ""
            why = "similar" if similar else "" if lookup.op_types else "nothing-loaded"
            # Above INFO level, an online compile leaves no line.
            at_info = lookup.op_types or lookup.refusal.call or lookup.refusal.by_handle
            certain = lookup.from_the_start and bool(at_info)
            self.differences = [Difference("op", "opType", similar, op_type, certain, why)]

    def _has_rival(self, certain: list[Mismatch]) -> bool:
        """Whether a model looks as close in other fields, so that what is cut would decide."""
        close = (f for _, f in self._lookup.ranked if weight_of(f) <= weight_of(certain))
        return len({frozenset(m[:2] for m in found if m.certain) for found in close}) > 1

    def _judge_closest(self, model: Model, found: list[Mismatch]) -> None:
        lookup, call = self._lookup, self._lookup.call
        if not call:
            return
        certain = [mismatch for mismatch in found if mismatch.certain]
        hidden = [] if found else list(suspicions(model, call, lookup.refusal.hints))
        whole = call.all_attrs and model.op.all_attrs
        if not found and lookup.is_evicted(model):
            # A rival that is still loaded and also fits was refused for an unseen reason.
            rivals = [m for m, other in lookup.ranked if not other and not lookup.is_evicted(m)]
            found, hidden = (
                [Mismatch("op", "evicted", whole and not rivals)],
                hidden * len(rivals[:1]),
            )
        elif certain:
            found = certain
        elif found:
            self._note_unseen("release")
        if not whole and lookup.refusal.call:
            self._note_unseen("cut")
        if lookup.models_are_missing:
            self._note_unseen("some-models")
        if lookup.models_are_missing or (certain and not whole and self._has_rival(certain)):
            found = [m._replace(certain=m.why == "unknown-dim") for m in found]
        for suspicion in hidden:
            self._note_unseen(suspicion.phrase, **suspicion.values)
            found = [*found, *suspicion.suspects]
        if not found and not self.unseen:
            self._note_unseen("anything")
        self.differences = describe(found, model, call)
