"""The result of a diagnosis. Every output format is made from these types."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

if TYPE_CHECKING:
    import pandas

SCHEMA = 1
EXIT_STATUSES = {"ok": 0, "failed": 1, "unread": 2}

Severity = Literal["error", "warning"]
Confidence = Literal["high", "medium", "low"]
Status = Literal["failed", "ok", "unread"]
Span = tuple[int, int]


class Location(NamedTuple):
    file: str
    line: int | None


class Place(NamedTuple):
    """In the user's own source."""

    file: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class PrintedBy(NamedTuple):
    """The statement in the vendor's public source that has a line's words."""

    component: str
    repository: str  # with `@TAG` if only an older release has it
    file: str
    function: str
    role: str  # origin, passes-on or invariant
    places: int  # how many statements have those words


class Evidence(NamedTuple):
    """A log line. `focus` is the part of `text` worth showing, and `marks` the values in it."""

    file: str
    line: int | None
    text: str
    focus: Span
    marks: tuple[Span, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "line": self.line, "text": self.text}


FieldState = Literal["fatal", "suspect", "harmless", "unknown", "same"]


class FieldPair(NamedTuple):
    """One field of an op model, beside the same field of a call."""

    where: str
    field: str
    loaded: str
    executed: str
    state: FieldState

    @property
    def group(self) -> str:
        return "attr" if self.field == "attr" else self.where


@dataclass(frozen=True)
class Finding:
    """One failure or warning, with the lines that only follow from it folded in."""

    id: str
    severity: Severity
    category: str
    confidence: Confidence
    title: str
    cause: str
    fixes: list[str]
    notes: list[str]
    codes: list[str]
    facts: dict[str, str]
    location: Location
    count: int
    evidence: list[Evidence]
    consequences: list[Evidence]
    folded: int
    time: str = ""  # of its line, in ISO 8601, where CANN wrote one
    scope: list[str] = field(default_factory=list)  # the steps and tests it is in, outermost first
    source: Place | None = None  # of the failing test, or of what did not compile
    printed_by: PrintedBy | None = None
    context: list[Evidence] = field(default_factory=list)  # the lines around its evidence
    # Rows to show as they are, in a fixed-width font: a table of differences, a part of a graph.
    figure: list[str] = field(default_factory=list)
    # A refused call beside its closest model, field by field. JSON has that under `diff`.
    comparison: list[FieldPair] = field(default_factory=list, repr=False)

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "comparison"}
        return fields | {
            "location": self.location._asdict(),
            "source": self.source and self.source._asdict(),
            "printed_by": self.printed_by and self.printed_by._asdict(),
            "evidence": [line.to_dict() for line in self.evidence],
            "context": [line.to_dict() for line in self.context],
            "consequences": [line.to_dict() for line in self.consequences],
        }


class Reason(NamedTuple):
    feature: str
    weight: float
    text: str


class ScoredLine(NamedTuple):
    line: Evidence
    score: float
    reasons: list[Reason]

    def to_dict(self) -> dict[str, Any]:
        reasons = [reason._asdict() for reason in self.reasons]
        return self.line.to_dict() | {"score": self.score, "reasons": reasons}


class Why(NamedTuple):
    """How the first finding's line was chosen."""

    winner: ScoredLine
    runners_up: list[ScoredLine]
    method: str
    by_score: bool = True

    def to_dict(self) -> dict[str, Any]:
        others = [line.to_dict() for line in self.runners_up]
        return {"method": self.method, "winner": self.winner.to_dict(), "runners_up": others}


@dataclass
class Input:
    """A file or stream. `skipped` says why some or all of it was not diagnosed."""

    file: str
    bytes: int = 0
    skipped: str | None = None
    # False when nothing was lost by skipping it, as with a model that lies among the logs.
    unread: bool = False


@dataclass(frozen=True)
class Rank:
    """One rank's part in a job. Times are ISO 8601, corrected for its host's clock, or empty."""

    rank: int
    state: Literal["failed", "waited", "silent"]  # by its first error; silent has none
    host: str = ""
    device: str = ""
    pid: int | None = None
    waited_for: list[int] = field(default_factory=list)
    started: str = ""
    first_error: str = ""
    ended: str = ""
    folder: str = ""  # the folder of its host's logs, if each host has one


def status_of(failed: bool, inputs: list[Input]) -> Status:
    if failed:
        return "failed"
    read_text = any(entry.bytes and not entry.skipped for entry in inputs)
    return "ok" if read_text and not any(entry.unread for entry in inputs) else "unread"


class Result(ABC):
    """Whatever a command ends with."""

    @property
    @abstractmethod
    def status(self) -> Status: ...

    @property
    def exit_status(self) -> int:
        return EXIT_STATUSES[self.status]


@dataclass(frozen=True)
class Report(Result):
    subject: ClassVar[str] = ""  # what was checked, if no run was
    findings: list[Finding]
    inputs: list[Input]
    notices: list[str] = field(default_factory=list)
    root_ranks: list[int] = field(default_factory=list)
    ranks: list[Rank] = field(default_factory=list)  # the ranks whose logs were read
    why: Why | None = None  # if it was asked for, and the run failed

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def status(self) -> Status:
        return status_of(bool(self.errors), self.inputs)

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "status": self.status,
            "findings": [finding.to_dict() for finding in self.findings],
            "root_ranks": self.root_ranks,
            "ranks": [dict(vars(rank)) for rank in self.ranks],
            "inputs": [dict(vars(entry)) for entry in self.inputs],
            "notices": self.notices,
        } | ({"why": self.why.to_dict()} if self.why else {})

    def summary(self, language: Literal["en", "zh"]) -> list[str]:
        """Rows of facts, in a fixed-width font, to show above the findings."""
        return []

    def to_frame(self) -> "pandas.DataFrame":
        """The findings as a table, one a row."""
        import pandas  # takes longer to import than most logs take to diagnose

        columns = ["id", "severity", "category", "confidence", "title", "count"]
        rows = [[*(getattr(f, name) for name in columns), *f.location] for f in self.findings]
        return pandas.DataFrame(rows, columns=[*columns, *Location._fields])


class FileReport(Report):
    """On a file that was checked, where nothing was run."""

    subject = "file"
