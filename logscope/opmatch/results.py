"""What `logscope diff` finds. docs/diff.md describes the JSON."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from logscope.findings import SCHEMA, Input, Location, Result, Status, status_of

if TYPE_CHECKING:
    from logscope.opmatch.maps import Model
    from logscope.opmatch.refusals import Refusal
    from logscope.opmatch.replay import Replay
    from logscope.parse.descriptors import Op


class Difference(NamedTuple):
    where: str
    field: str
    loaded: str
    executed: str
    certain: bool
    why: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name != "why"}


@dataclass(frozen=True)
class Candidate:
    path: str
    map: str
    location: Location
    evicted: bool
    differences: list[Difference]
    model: "Model" = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "map": self.map,
            "location": self.location._asdict(),
            "evicted": self.evicted,
            "differences": [difference.to_dict() for difference in self.differences],
        }


@dataclass
class Failure:
    op_type: str
    location: Location
    count: int
    candidates: list[Candidate]
    models: int  # how many of this op type were loaded; `candidates` has the closest
    differences: list[Difference]
    unseen: list[str]
    fixes: list[str]
    refusal: "Refusal" = field(repr=False)
    call: "Op | None" = field(repr=False)

    @property
    def lead(self) -> Difference | None:
        return next(iter(self.differences), None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "op_type": self.op_type,
            "location": self.location._asdict(),
            "count": self.count,
            "logged": self.refusal.verdict is not None,
            "models": self.models,
            "candidates": [candidate.to_dict() for candidate in self.candidates],
            "differences": [difference.to_dict() for difference in self.differences],
            "unseen": self.unseen,
            "fixes": self.fixes,
        }


@dataclass(frozen=True)
class Diff(Result):
    failures: list[Failure]
    inputs: list[Input]
    notices: list[str]
    replay: "Replay" = field(repr=False)

    @property
    def status(self) -> Status:
        return status_of(bool(self.failures), self.inputs)

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "status": self.status,
            "failures": [failure.to_dict() for failure in self.failures],
            "models": len(self.replay.models),
            "inputs": [dict(vars(entry)) for entry in self.inputs],
            "notices": self.notices,
        }
