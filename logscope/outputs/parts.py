"""Find a part of a tensor that is wrong, where the whole is within the limits.

A detector's boxes are hundreds of times larger than its scores, and share a tensor with them.
Every score can be wrong while the cosine stays at 0.99999.
"""

import numpy as np

from logscope.outputs.measures import Measures
from logscope.outputs.record import Fault
from logscope.outputs.values import Values, floats, side_by_side

_SHORTEST_SLICE = 16
_LONGEST_AXIS = 1 << 20
_WRONG_SLICE = 0.25  # its relative error
_VISIBLE_ERROR = 0.02  # of a probability, or of the largest value if that is less than 1
_LOST_IN_ROUNDING = 1e-3
_OUTLIER = 0.5  # of the largest value


def wrong_part(expected: Values, actual: Values, measures: Measures) -> Fault | None:
    peak = measures.expected.peak
    visible = _VISIBLE_ERROR * min(peak, 1.0)
    if measures.integers or not peak or measures.max_abs_error <= visible:
        return None
    if fault := _wrong_slices(expected, actual, visible):
        return fault
    if measures.max_abs_error > _OUTLIER * peak:
        return Fault("outliers", {"peak": f"{peak:.4g}"})
    return None


def _wrong_slices(expected: Values, actual: Values, visible: float) -> Fault | None:
    shape = expected.shape
    axes = [
        axis
        for axis, size in enumerate(shape)
        if 1 < size <= _LONGEST_AXIS and expected.size >= size * _SHORTEST_SLICE
    ]
    # For each slice: its squared error, its energy, and how many values are not zero.
    sums = {axis: np.zeros((3, shape[axis])) for axis in axes}
    for tile, wanted_tile, got_tile in side_by_side(expected, actual) if axes else ():
        wanted = floats(wanted_tile)
        error = floats(got_tile) - wanted
        terms = np.stack([error * error, wanted * wanted, wanted != 0])
        terms[:, ~np.isfinite(error)] = 0
        terms = terms.reshape(3, *wanted_tile.shape)
        for axis in axes:
            others = tuple(other + 1 for other in range(len(shape)) if other != axis)
            sums[axis][:, tile[axis]] += terms.sum(axis=others)
    for axis, (squared_error, energy, nonzero) in sums.items():
        # A channel that a ReLU has all but emptied is made of rounding noise.
        dense = 2 * nonzero * shape[axis] >= expected.size
        wrong = dense & (squared_error > _WRONG_SLICE**2 * energy) & (squared_error > visible**2)
        wrong |= dense & (squared_error == energy) & (energy > _LOST_IN_ROUNDING**2)  # blank
        if wrong.any():
            worst = int(np.argmax(squared_error * wrong))
            return Fault(
                "part",
                {
                    "slice": f"[{', '.join([':'] * axis + [str(worst)])}]",
                    "axis": axis,
                    "count": int(wrong.sum()),
                    "length": shape[axis],
                    "slice_error": f"{np.sqrt(squared_error[worst] / energy[worst]):.3g}",
                },
            )
    return None
