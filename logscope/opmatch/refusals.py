"""Look back from ACL's refusal for the call that it refused, and for what the lookups logged."""

import re
from itertools import islice

from logscope.opmatch.entries import Entry, read_entry
from logscope.opmatch.passages import Passage, own_lines_before, read_passage
from logscope.scan.watch import Place

FINAL = re.compile(r"fail from static map|failed to match model")
NOT_STATIC = "must be static when executing"
_OP_NAME = re.compile(r"(?:opName =|opType =|opType is) ([^\s,]*\w)")
_CALL = re.compile(r"(?:ExecuteAsync|aclopCompile)(?:V2)?(?: |::)aclOp =")
# Any of these ends an earlier call, or begins this one.
_BOUNDARY = re.compile(
    r"Match \w+ model (?:with const memory )?success|start to execute aclop|already registered"
    r"|Compile operator |fail from static map|failed to match model"
)
_HINT = re.compile(r"Match op \w+ failed|type mismatch, |needs to check value|hashMap_ is empty")
_HIT = re.compile(r"model (?:with const memory )?success\w*\. opType = [^,]*, opModel = (.*\S)")
_CALL_START = "start to execute aclop"
_MOST_HINTS = 64
_LINES_SAMPLED, _LINES_OF_A_CALL = 200, 24


class Refusal:
    """A call that matched no model. With no `verdict`, nothing in the log says so yet."""

    def __init__(self, verdict: Entry | None, call: Passage | None, hints: list[Entry]) -> None:
        self.verdict = verdict
        self.call = call
        self.hints = hints  # in the log's order
        self.count = 1
        self.by_handle = False
        self.in_whole_log = False  # the lines around it were not picked by hand
        self.past_limit = False  # some models were not kept
        self.models_used: set[str] = set()  # paths that the process matched shortly before

    @property
    def entry(self) -> Entry:
        entry = self.verdict or (self.call and self.call.entry)
        assert entry
        return entry

    @property
    def op_type(self) -> str:
        if self.call:
            return self.call.op_type
        names = (_OP_NAME.search(entry.text) for entry in (self.entry, *self.hints))
        return next((name[1] for name in names if name), "")


def is_compile(call: Passage) -> bool:
    return bool(re.search(r"aclopCompile(?:V2)?::", call.entry.text))


def read_refusal(place: Place, verdict: Entry) -> Refusal | None:
    """None for a line that only repeats the refusal before it."""
    quoted = read_passage(place, verdict) if NOT_STATIC in verdict.text else None
    refusal = Refusal(verdict, quoted, [])
    if quoted and not quoted.cut:  # else the call's own line reaches further
        return refusal
    named = refusal.op_type
    for earlier_place, earlier in own_lines_before(place, verdict):
        text = earlier.text
        if NOT_STATIC in text:
            return refusal if quoted else None
        if _CALL.search(text):
            call = read_passage(earlier_place, earlier)
            refusal.call = call if call and named in ("", call.op_type) else quoted
            refusal.in_whole_log = _follows_its_start(earlier_place, earlier)
            break
        if _BOUNDARY.search(text):
            if FINAL.search(text) and earlier.level == "ERROR" and not verdict.level:
                return None  # the error report, which the program printed after the record
            refusal.by_handle = "aclopCreateHandle" in text
            break
        if _HINT.search(text) and len(refusal.hints) < _MOST_HINTS:
            refusal.hints.insert(0, earlier)
    if not (refusal.call or refusal.by_handle):
        refusal.call = _call_below(place, refusal)
    return refusal


def _follows_its_start(place: Place, call: Entry) -> bool:
    if not place.follows(_CALL_START):
        return False
    above = islice(own_lines_before(place, call), _LINES_OF_A_CALL)
    return any(_CALL_START in one.text for _, one in above)


def _call_below(place: Place, refusal: Refusal) -> Passage | None:
    """A paste keeps no order. A later record is a later call, unless its time says otherwise."""
    verdict, calls = refusal.entry, {}
    for later in islice(place.after(), _LINES_SAMPLED):
        if _CALL.search(later.text) and (entry := read_entry(later)).file == verdict.file:
            earlier = entry.pid == verdict.pid and entry.time < verdict.time
            call = read_passage(later, entry) if entry.pid is None or earlier else None
            if call and refusal.op_type in ("", call.op_type):
                calls[call.text] = call
    return calls.popitem()[1] if len(calls) == 1 else None


def models_used_before(place: Place, entry: Entry) -> set[str]:
    lines = islice(own_lines_before(place, entry), _LINES_SAMPLED)
    return {hit[1] for _, line in lines if line.pid and (hit := _HIT.search(line.text))}
