"""Judge one file against one expected tensor."""

from dataclasses import dataclass, field, replace
from math import sqrt

from logscope.outputs.causes import find_cause
from logscope.outputs.files import Saved
from logscope.outputs.measures import (
    LEAST_COSINE,
    MOST_RELATIVE_ERROR,
    Measures,
    agreement,
    measure,
)
from logscope.outputs.parts import wrong_part
from logscope.outputs.readings import Expected, Reading, faults_of, plain_values, readings
from logscope.outputs.record import Fault
from logscope.outputs.values import Values

_RELATED = 0.9  # a cosine that bytes read as the wrong dtype do not reach
_PROVES_A_READING = {"layout", "channels", "scale", "offset", "clamped"}


@dataclass
class Outcome:
    expected: Expected
    actual: Saved
    faults: list[Fault] = field(default_factory=list)
    values: Values | None = None  # the file as it was read, if it could be
    measures: Measures | None = None

    @property
    def failed(self) -> bool:
        return any(fault.is_error for fault in self.faults)


def judge(expected: Expected, actual: Saved) -> Outcome:
    wanted, ways = expected.values, list(readings(expected, actual))
    plain = None
    if ways and ways[0].is_plain:
        first = ways.pop(0)
        plain = _outcome(expected, actual, first, measure(wanted, first.values))
        if not plain.failed:
            return plain
    # Agreement outranks any cause: read as integers, floats of one magnitude look like an offset.
    for reading in ways:
        # Zeros agree with zeros in any dtype, which is no evidence for a part of the file.
        measures = agreement(wanted, reading.values)
        if measures and (wanted.energy or not reading.whole.energy):
            return _outcome(expected, actual, reading, measures)
    if plain:
        return plain
    outcomes = []
    for reading in ways:
        outcomes.append(_outcome(expected, actual, reading, measure(wanted, reading.values)))
        if _supports_reading(outcomes[-1]):
            return outcomes[-1]
    return _misfit(expected, actual, outcomes)


def closest_agreement(expected: Expected, actual: Saved, limit: float) -> Measures | None:
    """The measures of the first reading that uses the whole file and agrees within `limit`."""
    whole = (one for one in readings(expected, actual) if one.whole.size == expected.values.size)
    return next(
        filter(None, (agreement(expected.values, one.values, limit) for one in whole)), None
    )


def _outcome(expected: Expected, actual: Saved, reading: Reading, measures: Measures) -> Outcome:
    faults = _value_faults(expected.values, reading.values, measures)
    faults += faults_of(reading, expected, actual)
    return Outcome(expected, actual, faults, reading.values, measures)


def _value_faults(expected: Values, actual: Values, measures: Measures) -> list[Fault]:
    if measures.expected_nan:
        return [Fault("reference-nan", {"count": f"{measures.expected_nan:,}"})]
    if cause := find_cause(expected, actual, measures):
        return [cause]
    if measures.integers and measures.differing:
        name = "integers-close" if measures.agrees else "integers"
        return [Fault(name, {"count": f"{measures.differing:,}"})]
    if not measures.agrees:
        return [_unexplained(measures)]
    if part := wrong_part(expected, actual, measures):
        return [part]
    return [] if measures.expected.energy else [Fault("reference-zeros")]


def _unexplained(measures: Measures) -> Fault:
    if measures.lost:
        return Fault("values", notes=("note-infinite",))
    if (measures.cosine or 0) >= LEAST_COSINE:
        ratio = sqrt(measures.actual.energy / measures.expected.energy)
        if abs(ratio - 1) > MOST_RELATIVE_ERROR:
            return Fault("values", {"ratio": f"{ratio:.4g}"}, notes=("note-ratio",))
    return Fault("values")


def _supports_reading(outcome: Outcome) -> bool:
    measures = outcome.measures
    if not measures or not outcome.faults:
        return False
    # One value has a cosine of 1 with any other, and so nearly do a few.
    related = measures.finite >= 8 and (measures.cosine or 0) >= _RELATED
    return outcome.faults[0].id in _PROVES_A_READING or (related and measures.relative_error < 1)


def _misfit(expected: Expected, actual: Saved, outcomes: list[Outcome]) -> Outcome:
    """The outcome when no reading is plain, and the values support no other reading."""
    wanted, plain = expected.values, plain_values(expected, actual)
    facts: dict[str, object] = {"bytes": f"{actual.values.nbytes:,}"}
    if actual.kind == "raw":
        facts["needed"] = f"{wanted.size * plain.dtype.itemsize:,}"
    else:
        facts = {"numbers": f"{plain.size:,}"} if actual.kind == "txt" else {"holds": str(plain)}
    if 0 < plain.size < wanted.size:
        start = wanted.start(plain.size)
        if start.energy and agreement(start, plain.reshaped(start.shape)):
            return Outcome(expected, actual, [Fault("cut", {"count": f"{plain.size:,}"})])
    exact = [one for one in outcomes if one.values and one.values.nbytes == actual.values.nbytes]
    if actual.kind != "raw" or not exact:
        return Outcome(expected, actual, [Fault("size", facts)])
    first = exact[0]
    # No other dtype's values are all NaN or Inf when they are read as floats.
    if first.measures and not first.measures.finite:
        return replace(first, faults=first.faults[:1])
    notes = () if actual.values.energy else ("note-only-zeros",)
    facts["dtypes"] = ", ".join(one.values.dtype.name for one in exact if one.values)
    return Outcome(expected, actual, [Fault("ambiguous", facts, notes=notes)])
