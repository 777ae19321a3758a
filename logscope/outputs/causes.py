"""Look for the change that turns the expected values into the actual ones."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from math import sqrt

import numpy as np

from logscope.outputs.measures import Measures, agreement
from logscope.outputs.record import Fault
from logscope.outputs.scales import FEWEST_TO_BE_SURE, find_scale
from logscope.outputs.values import Values
from logscope.tensors.shapes import show_shape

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
    if fitted := find_scale(expected, actual, measures):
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
    sure = telling and expected.size >= FEWEST_TO_BE_SURE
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
