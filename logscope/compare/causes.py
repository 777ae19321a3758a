"""Look for the change that turns the expected values into the actual ones."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from math import sqrt

import numpy as np

from logscope.compare.measures import FLOAT16_ROUNDING, Measures, agreement
from logscope.compare.record import Fault
from logscope.compare.values import Array, Values, floats, side_by_side
from logscope.tensors.shapes import show_shape

_FEWEST_TO_BE_SURE = 16  # fewer values can fit a cause by chance
_FEWEST_TO_FIT = 4
_SMALLEST_SCALE_ERROR = 0.01
_BELOW_NOTICE = 1e-6  # text keeps six decimals, and float16 little more
_NAMED_LAYOUTS = {(0, 2, 3, 1): ("NHWC", "NCHW"), (0, 3, 1, 2): ("NCHW", "NHWC")}


def find_cause(expected: Values, actual: Values, measures: Measures) -> Fault | None:
    if measures.beyond_float16:
        return Fault("clamped", {"count": f"{measures.beyond_float16:,}"})
    if measures.is_rounding:
        return None
    if measures.finite == measures.size and not measures.actual.energy and not measures.agrees:
        return Fault("tiny" if measures.max_abs_error <= _BELOW_NOTICE else "zeros")
    if moved := _moved(expected, actual, measures):
        return moved
    if measures.new_nan or measures.new_inf:
        return Fault("nan", {"nan": f"{measures.new_nan:,}", "inf": f"{measures.new_inf:,}"})
    if fitted := _fitted(expected, actual, measures):
        return fitted
    tiny = measures.max_abs_error <= _BELOW_NOTICE and not measures.integers
    return Fault("tiny") if tiny and not (measures.agrees or measures.lost) else None


def _moved(expected: Values, actual: Values, measures: Measures) -> Fault | None:
    """The same values in other places, which leaves their sum of squares as it was."""
    limit = measures.limit_for_a_cause
    ratio = sqrt(measures.actual.energy / (measures.expected.energy or 1))
    if measures.finite == measures.size and abs(ratio - 1) > limit:
        return None
    fits = [
        (found.relative_error, fault)
        for fault, restored in _rearrangements(actual)
        if (found := agreement(expected, restored, limit))
    ]
    if not fits:
        return None
    fault = min(fits, key=lambda fit: fit[0])[1]
    telling = measures.expected.energy / (measures.expected.peak**2 or 1) >= 2
    sure = telling and expected.size >= _FEWEST_TO_BE_SURE
    return Fault(fault.id, fault.facts, None if sure else "medium")


def _rearrangements(actual: Values) -> Iterator[tuple[Fault, Values]]:
    shape, seen = actual.shape, set()
    for order in _axis_orders(len(shape)):
        # Axes of one element can stand anywhere without moving a value.
        effect = tuple(axis for axis in order if shape[axis] > 1)
        if effect in seen or list(effect) == sorted(effect):
            continue
        seen.add(effect)
        stored = tuple(shape[axis] for axis in order)
        back = tuple(np.argsort(order).tolist())
        facts = {"stored_shape": show_shape(stored), "axes": ", ".join(map(str, back))}
        if order in _NAMED_LAYOUTS:
            facts["layout"], facts["expected_layout"] = _NAMED_LAYOUTS[order]
        restored = actual.reshaped(stored).viewed(partial(np.transpose, axes=back))
        yield Fault("layout", facts), restored
    for axis, size in enumerate(shape):
        if size == 3 and len(shape) >= 3:
            yield Fault("channels", {"axis": axis}), actual.viewed(partial(np.flip, axis=axis))


def _axis_orders(rank: int) -> Iterator[tuple[int, ...]]:
    if rank == 4:
        yield from _NAMED_LAYOUTS
    if rank <= 4:
        yield from permutations(range(rank))
        return
    for source, target in permutations(range(rank), 2):  # one axis moved
        order = [axis for axis in range(rank) if axis != source]
        yield (*order[:target], source, *order[target:])


def _fitted(expected: Values, actual: Values, measures: Measures) -> Fault | None:
    """actual = scale * expected + offset, with as few of the two as will do."""
    count, wanted, got = measures.finite, measures.expected, measures.actual
    if count < measures.size or wanted.least == wanted.most or got.least == got.most:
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
    explains = residuals[fit] <= sqrt(measures.squared_error) / 2
    # Against the spread, since any two arrays with a large mean are nearly proportional.
    follows = residuals[fit] < 0.1 * abs(scale) * sqrt(spread)
    if not (explains and follows and measures.relative_error >= _SMALLEST_SCALE_ERROR):
        return None
    # A line passes through any one peak and the plain around it.
    furthest = max(wanted.most - wanted.total / count, wanted.total / count - wanted.least)
    if offset and spread < 2 * furthest**2:
        return None
    votes = _values_on_line(expected, actual, scale, offset, wanted.peak)
    if votes < _FEWEST_TO_FIT:
        return None
    facts = {"scale": f"{scale:.4g}"} if scale != 1 else {}
    if 0 < abs(scale) < 0.5:
        facts["inverse"] = f"{1 / scale:.4g}"
    facts |= {"offset": f"{offset:.4g}"} if offset else {}
    sure = votes >= _FEWEST_TO_BE_SURE
    return Fault("offset" if offset else "scale", facts, None if sure else "medium")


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
