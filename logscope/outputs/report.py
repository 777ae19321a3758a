"""A comparison's tensors and faults, as a report."""

from dataclasses import dataclass, field, replace
from math import isfinite
from typing import TYPE_CHECKING, Any, ClassVar

from rich.cells import cell_len

from logscope.findings import Finding, Location, Report, Status
from logscope.knowledge.checks import check_finding, checks
from logscope.messages import Language, say
from logscope.outputs.measures import ADVISORY_LIMITS, Measures, kl_divergence
from logscope.outputs.record import Fault, Record, listed
from logscope.outputs.values import Values

if TYPE_CHECKING:
    import pandas

_ROWS_SHOWN = 16
_LONGEST_NAME = 36
_FLOAT32_ROUNDING = 1e-5
_GOOD_STATES = ("identical", "float16-rounding", "within-limits")
_COLUMNS = ("tensor", "shape", "cosine", "relative-error", "max-error", "state")
# What is said of the whole comparison explains what is said of single tensors.
_FIRST = ("overflow", "order", "layer")


@dataclass(frozen=True)
class TensorResult:
    """A number is None where it is undefined, or the file could not be read as the tensor."""

    name: str
    file: str
    state: str
    shape: list[int]
    dtype: str
    actual_dtype: str | None = None
    cosine: float | None = None
    max_abs_error: float | None = None
    relative_error: float | None = None
    rmse: float | None = None
    mean_relative_error: float | None = None
    kl_divergence: float | None = None

    def facts(self) -> dict[str, str]:
        forms = {"cosine": ".6f", "max_abs_error": ".3g", "relative_error": ".3g"}
        numbers = ((name, getattr(self, name)) for name in forms)
        shown = {name: format(one, forms[name]) for name, one in numbers if one is not None}
        return shown | {"name": self.name, "shape": f"[{','.join(map(str, self.shape))}]"}


def result_of(
    name: str,
    file: str,
    expected: Values,
    actual: Values | None,
    measures: Measures | None,
    state: str | None,
) -> TensorResult:
    """`state` is the name of its fault, if it has one."""
    state = state or _closeness(measures)
    result = TensorResult(name, file, state, list(expected.shape), expected.dtype.name)
    if not (actual and measures):
        return result
    numbers = {
        "cosine": measures.cosine,
        "max_abs_error": measures.max_abs_error,
        "relative_error": measures.relative_error,
        "rmse": measures.rmse,
        "mean_relative_error": measures.mean_relative_error,
        "kl_divergence": kl_divergence(expected, actual, measures),
    }
    known: dict[str, Any] = {k: n for k, n in numbers.items() if n is not None and isfinite(n)}
    return replace(result, actual_dtype=actual.dtype.name, **(known if measures.finite else {}))


def _closeness(measures: Measures | None) -> str:
    if measures and not measures.differing:
        return "identical"
    rounded = measures and measures.is_rounding and measures.relative_error > _FLOAT32_ROUNDING
    return "float16-rounding" if rounded else "within-limits"


@dataclass(frozen=True)
class Comparison(Report):
    subject: ClassVar[str] = "compare.outputs"
    tensors: list[TensorResult] = field(default_factory=list)

    @property
    def status(self) -> Status:
        unread = not self.tensors or any(entry.unread for entry in self.inputs)
        return "failed" if self.errors else "unread" if unread else "ok"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"tensors": [dict(vars(one)) for one in self.tensors]}

    def tensor_frame(self) -> "pandas.DataFrame":
        """The tensors as a table, one a row."""
        import pandas

        return pandas.DataFrame(map(vars, self.tensors), columns=list(TensorResult.__annotations__))

    def summary(self, language: Language) -> list[str]:
        if not self.tensors:
            return []
        # Show the first wrong tensors, and then the good ones with the largest error.
        ranked = sorted(enumerate(self.tensors), key=lambda row: _rank(*row))
        shown = [tensor for _, tensor in sorted(ranked[:_ROWS_SHOWN], key=lambda row: row[0])]
        rows = [[say(f"compare.column-{name}", language) for name in _COLUMNS]]
        for tensor in shown:
            facts, name = tensor.facts(), tensor.name
            name = name if len(name) <= _LONGEST_NAME else "..." + name[3 - _LONGEST_NAME :]
            numbers = (facts.get(key, "-") for key in ("cosine", "relative_error", "max_abs_error"))
            state = say(f"compare.state-{tensor.state}", language)
            rows.append([name, facts["shape"], *numbers, state])
        widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
        cells = (zip(row, widths, strict=True) for row in rows)
        lines = ["".join(c + " " * (w - cell_len(c)) for c, w in row).rstrip() for row in cells]
        hidden = len(self.tensors) - len(shown)
        return lines + ([say("compare.more-tensors", language, n=hidden)] if hidden else [])


def _rank(at: int, tensor: TensorResult) -> tuple[bool, float]:
    good = tensor.state in _GOOD_STATES
    return good, -(tensor.relative_error or 0) if good else at


def report_on(record: Record, tensors: list[TensorResult]) -> Comparison:
    for metric, limit in ADVISORY_LIMITS.items():
        good = (tensor for tensor in tensors if tensor.state in _GOOD_STATES)
        if over := [tensor.name for tensor in good if (getattr(tensor, metric) or 0) > limit]:
            record.notice("advisory", metric=metric, limit=f"{limit:g}", names=listed(over))
    # One finding for the same fault of the same output in every sample.
    alike: dict[tuple[str, object], list[tuple[str, Fault]]] = {}
    for file, fault in record.faults:
        alike.setdefault((fault.id, fault.facts.get("output")), []).append((file, fault))
    groups = sorted(alike.values(), key=lambda g: (not g[0][1].is_error, g[0][1].id not in _FIRST))
    findings = [_finding(group, record) for group in groups]
    return Comparison(findings, list(record.inputs.values()), record.notices, tensors=tensors)


def _finding(group: list[tuple[str, Fault]], record: Record) -> Finding:
    (file, fault), *others = group
    rule, place = checks("compare")[f"compare-{fault.id}"], Location(file, None)
    finding = check_finding(rule, fault.facts, place, record.language, None, fault.confidence)
    notes = [record.say(note, **fault.facts) for note in fault.notes]
    notes += [record.say("note-also", files=listed(one for one, _ in others))] if others else []
    return replace(finding, notes=notes, figure=list(fault.figure), count=len(group))
