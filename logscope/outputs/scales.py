"""Find a constant scale or offset between the expected values and the actual ones."""

from math import isclose, sqrt

import numpy as np

from logscope.outputs.measures import FLOAT16_ROUNDING, MOST_RELATIVE_ERROR, Measures
from logscope.outputs.record import Fault
from logscope.outputs.values import Array, Values, floats, side_by_side

FEWEST_TO_BE_SURE = 16  # fewer values can fit a cause by chance
_FEWEST_TO_FIT = 4
_SMALLEST_SCALE_ERROR = 0.01


def find_scale(expected: Values, actual: Values, measures: Measures) -> Fault | None:
    if measures.finite < measures.size or measures.relative_error < _SMALLEST_SCALE_ERROR:
        return None
    return _fitted_line(expected, actual, measures) or _scaled_probabilities(expected, measures)


def _scaled_probabilities(expected: Values, measures: Measures) -> Fault | None:
    """A classifier's one peak fits any scale, but other probabilities would still add up to 1."""
    wanted, length = measures.expected, expected.shape[-1] if expected.shape else 1
    if (
        length < 2
        or wanted.least < 0
        or not isclose(wanted.total, expected.size / length, rel_tol=1e-3)
    ):
        return None
    scale = measures.actual.total / wanted.total
    residual = _residual(measures, scale, 0)
    fits = residual < MOST_RELATIVE_ERROR * sqrt(measures.actual.energy)
    return _fault(scale, 0, False) if fits and _explains(residual, measures) else None


def _explains(residual: float, measures: Measures) -> bool:
    return residual <= sqrt(measures.squared_error) / 2


def _fault(scale: float, offset: float, sure: bool) -> Fault:
    facts = {"scale": f"{scale:.4g}"} if scale != 1 else {}
    if 0 < abs(scale) < 0.5:
        facts["inverse"] = f"{1 / scale:.4g}"
    facts |= {"offset": f"{offset:.4g}"} if offset else {}
    return Fault("offset" if offset else "scale", facts, None if sure else "medium")


def _fitted_line(expected: Values, actual: Values, measures: Measures) -> Fault | None:
    """actual = scale * expected + offset, with as few of the two as will do."""
    count, wanted, got = measures.finite, measures.expected, measures.actual
    if wanted.least == wanted.most or got.least == got.most:
        return None
    spread = wanted.energy - wanted.total**2 / count
    if not spread > 0:
        return None
    slope = (measures.product - wanted.total * got.total / count) / spread
    lines = [
        (measures.product / wanted.energy, 0.0),
        (1.0, (got.total - wanted.total) / count),
        (slope, (got.total - slope * wanted.total) / count),
    ]
    residuals = [_residual(measures, *line) for line in lines]
    enough = 2 * residuals[-1] + FLOAT16_ROUNDING / 8 * sqrt(got.energy)
    fit = next((at for at, residual in enumerate(residuals) if residual <= enough), None)
    if fit is None:
        return None
    scale, offset = lines[fit]
    # Against the spread, since any two arrays with a large mean are nearly proportional.
    follows = residuals[fit] < 0.1 * abs(scale) * sqrt(spread)
    if not (follows and _explains(residuals[fit], measures)):
        return None
    # A line fits any tensor that is flat but for one peak, so that proves no offset.
    furthest = max(wanted.most - wanted.total / count, wanted.total / count - wanted.least)
    if offset and spread < 2 * furthest**2:
        return None
    votes = _values_on_line(expected, actual, scale, offset, wanted.peak)
    return _fault(scale, offset, votes >= FEWEST_TO_BE_SURE) if votes >= _FEWEST_TO_FIT else None


def _residual(measures: Measures, scale: float, offset: float) -> float:
    wanted, got = measures.expected, measures.actual
    squares = got.energy + scale * scale * wanted.energy + offset * offset * measures.finite
    cross = scale * offset * wanted.total - scale * measures.product - offset * got.total
    return sqrt(max(squares + 2 * cross, 0.0))


def _values_on_line(
    expected: Values, actual: Values, scale: float, offset: float, peak: float
) -> int:
    """How many follow the line, or 0 if most do not. One large value can carry a fit alone."""
    voters = votes = 0
    for _, wanted_tile, got_tile in side_by_side(expected, actual):
        wanted, got = floats(wanted_tile), floats(got_tile)
        size: Array = np.abs(wanted)
        counted = size > peak * 1e-5
        near = np.abs((got - offset) / scale - wanted) <= size * min(0.1, abs(scale - 1) / 2 or 1)
        voters += int(counted.sum())
        votes += int((counted & near).sum())
    return votes if 2 * votes > voters else 0
