"""How far two arrays are apart, from one pass over both."""

from dataclasses import dataclass
from math import inf, isfinite, sqrt

import numpy as np

from logscope.outputs.values import Array, Values, dot, floats, side_by_side

# The limits of the vendor's own tool, msit.
LEAST_COSINE = 0.99
MOST_RELATIVE_ERROR = 0.05
# These three depend on the values' unit or on those near zero, so they do not decide.
ADVISORY_LIMITS = {"rmse": 1.0, "mean_relative_error": 1.0, "kl_divergence": 0.005}

FLOAT16_LARGEST = 65504.0
FLOAT16_SMALLEST_NORMAL = 2.0**-14
FLOAT16_ROUNDING = 2.0**-9  # four roundings, as a relative error
EPSILON = 2.0**-23


@dataclass
class Side:
    total: float = 0.0
    energy: float = 0.0
    least: float = inf
    most: float = -inf

    @property
    def peak(self) -> float:
        return max(-self.least, self.most, 0.0)

    def add(self, part: Array) -> None:
        self.total += float(part.sum())
        self.energy += dot(part, part)
        self.least = min(self.least, float(part.min()))
        self.most = max(self.most, float(part.max()))


class Measures:
    """The sums are over the places where both arrays are finite."""

    def __init__(self, expected: Values) -> None:
        self.size = expected.size
        self.integers = expected.dtype.kind != "f"
        self.pixels = expected.dtype == np.uint8
        self.foreground = 0  # integers that are not zero
        self.expected, self.actual = Side(), Side()
        self.finite = 0
        self.differing = 0
        self.product = self.squared_error = self.max_abs_error = self.relative_errors = 0.0
        self.new_nan = self.new_inf = 0  # in the actual values only
        self.lost = 0  # finite, where the reference is not
        self.expected_nan = 0
        self.beyond_float16 = 0  # reference values that came back as Inf or as float16's largest

    def add(self, expected: Array, actual: Array) -> None:
        # Before the conversion, which would merge large integers.
        self.differing += int(np.count_nonzero(expected != actual))
        self.foreground += int(np.count_nonzero(expected)) if self.integers else 0
        wanted, got = floats(expected), floats(actual)
        error = got - wanted
        if not isfinite(squared := dot(error, error)):
            wanted, got = self._finite_part(wanted, got)
            error = got - wanted
            squared = dot(error, error)
        if not wanted.size:
            return
        self.finite += wanted.size
        self.expected.add(wanted)
        self.actual.add(got)
        self.product += dot(wanted, got)
        self.squared_error += squared
        error, size = np.abs(error, out=error), np.abs(wanted, out=wanted)
        self.max_abs_error = max(self.max_abs_error, float(error.max()))
        if self.expected.peak > FLOAT16_LARGEST:
            clamped = (np.abs(got) == FLOAT16_LARGEST) & (size > FLOAT16_LARGEST + 16)
            self.beyond_float16 += int(clamped.sum())
        size[size <= EPSILON] = inf
        self.relative_errors += float(np.divide(error, size, out=error).sum())

    def _finite_part(self, wanted: Array, got: Array) -> tuple[Array, Array]:
        wanted_nan, got_nan = np.isnan(wanted), np.isnan(got)
        new_inf = np.isinf(got) & (got != wanted)
        beyond = new_inf & (np.abs(wanted) > FLOAT16_LARGEST) & (got * wanted > 0)
        self.expected_nan += int(wanted_nan.sum())
        self.differing -= int((wanted_nan & got_nan).sum())
        self.new_nan += int((got_nan & ~wanted_nan).sum())
        self.new_inf += int(new_inf.sum())
        self.beyond_float16 += int(beyond.sum())
        self.lost += int((np.isfinite(got) & ~np.isfinite(wanted)).sum())
        both = np.isfinite(wanted) & np.isfinite(got)
        return wanted[both], got[both]

    @property
    def cosine(self) -> float | None:
        """None where either side is all zeros."""
        norms = sqrt(self.expected.energy) * sqrt(self.actual.energy)
        return max(-1.0, min(self.product / norms, 1.0)) if 0 < norms < inf else None

    @property
    def relative_error(self) -> float:
        """The vendor's relative Euclidean distance. It sees a scale, which the cosine does not."""
        if not self.differing:
            return 0.0
        if self.expected.energy:
            return sqrt(self.squared_error / self.expected.energy)
        return 0.0 if self.max_abs_error < FLOAT16_SMALLEST_NORMAL else inf

    @property
    def rmse(self) -> float:
        return sqrt(self.squared_error / max(self.finite, 1))

    @property
    def mean_relative_error(self) -> float:
        return self.relative_errors / max(self.finite, 1)

    @property
    def agrees(self) -> bool:
        if self.new_nan or self.new_inf or self.lost:
            return False
        if self.integers:
            return not self.differing or self._few_flips or self._rounded_pixels
        # This limit is the stricter: within it, the cosine is above 0.998.
        return self.relative_error <= MOST_RELATIVE_ERROR

    @property
    def limit_for_a_cause(self) -> float:
        """A cause must account for most of the error that there is."""
        if self.new_nan or self.new_inf or self.lost:
            return MOST_RELATIVE_ERROR
        return min(MOST_RELATIVE_ERROR, self.relative_error / 5)

    @property
    def is_rounding(self) -> bool:
        """So close that no other pairing or reading could explain more."""
        if self.integers:
            return not self.differing
        return self.agrees and self.relative_error <= FLOAT16_ROUNDING

    @property
    def _few_flips(self) -> bool:
        """Labels that tie may flip. Count against those that are not background."""
        return self.differing <= (1 - LEAST_COSINE) * self.foreground

    @property
    def _rounded_pixels(self) -> bool:
        """Bytes that span most of their range are a picture, and not labels."""
        picture = self.pixels and self.size >= 1024 and self.expected.peak >= 128
        return picture and self.max_abs_error <= 1 and self.relative_error <= MOST_RELATIVE_ERROR


def measure(expected: Values, actual: Values) -> Measures:
    measures = Measures(expected)
    for _, wanted, got in side_by_side(expected, actual):
        measures.add(wanted, got)
    return measures


def agreement(
    expected: Values, actual: Values, limit: float = MOST_RELATIVE_ERROR
) -> Measures | None:
    """The measures, if the two agree within `limit`. A wrong guess is given up early."""
    measures, bound = Measures(expected), limit**2 * expected.energy
    for _, wanted, got in side_by_side(expected, actual):
        measures.add(wanted, got)
        if measures.new_nan or measures.squared_error > bound:
            return None
    return measures if measures.agrees else None


def kl_divergence(expected: Values, actual: Values, measures: Measures) -> float | None:
    """The vendor's KL divergence of actual from expected, each first scaled to 0..1."""
    if measures.finite < measures.size:
        return None
    if not measures.differing:
        return 0.0
    weighted = p_total = q_total = 0.0
    for _, wanted, got in side_by_side(expected, actual):
        p, q = _stretched(got, measures.actual), _stretched(wanted, measures.expected)
        p_total, q_total = p_total + float(p.sum()), q_total + float(q.sum())
        weighted += dot(p, np.log(np.divide(p, q, out=q), out=q))
    return max(weighted / p_total + float(np.log(q_total / p_total)), 0.0)


def _stretched(array: Array, side: Side) -> Array:
    part = floats(array)
    if side.most > side.least:
        part -= side.least
        part *= 1 / (side.most - side.least)
    return np.maximum(part, EPSILON, out=part)
