"""Fit the weights that pick the line, and the certainty that `high` needs."""

from typing import NamedTuple

import numpy
from numpy.typing import NDArray
from scipy.optimize import minimize

from logscope.judge.features import PRIORS
from training.corpus import Case

START = {name: float(weight) for name, weight in PRIORS.items()}
RIGHT_WHEN_HIGH = 0.975
_PULL_TO_START = 1.0  # where the corpus says little of a feature, it stays near its prior
_CERTAINTIES = [percent / 100 for percent in range(70, 95, 5)]  # a near tie is never sure

Vector = NDArray[numpy.float64]


class Choice(NamedTuple):
    """One failed log: each line's features, and which lines are labelled as its root."""

    features: Vector
    right: NDArray[numpy.bool_]


def choice_in(case: Case) -> Choice | None:
    lines = [
        (match.event.line in case.root_lines, {*features, *candidate.context})
        for candidate in case.candidates()
        for match, features in ((candidate.root, candidate.features), *candidate.alternatives)
    ]
    right = numpy.array([is_root for is_root, _ in lines])
    if right.all() or not right.any():
        return None
    return Choice(numpy.array([[name in has for name in PRIORS] for _, has in lines], float), right)


def fit_weights(choices: list[Choice]) -> dict[str, float]:
    """Make a softmax over each log's lines favour the labelled ones."""
    start = numpy.array(list(START.values()))

    def loss(weights: Vector) -> tuple[float, Vector]:
        total = _PULL_TO_START * float((weights - start) @ (weights - start)) / 2
        gradient = _PULL_TO_START * (weights - start)
        for features, right in choices:
            scores = features @ weights
            belief = numpy.exp(scores - scores.max())
            total -= numpy.log(belief[right].sum() / belief.sum())
            gradient += (belief / belief.sum() - belief * right / belief[right].sum()) @ features
        return total, gradient

    bounds = [(0, None) if sign > 0 else (None, 0) for sign in PRIORS.values()]
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(weight), 2) for name, weight in zip(PRIORS, fitted, strict=True)}


def calibrate(held_out: list[tuple[float, bool]]) -> float:
    """The least certainty above which answers were right often enough, in folds not fitted to."""
    for floor in _CERTAINTIES:
        right = [is_right for certainty, is_right in held_out if certainty >= floor]
        if sum(right) >= RIGHT_WHEN_HIGH * len(right):
            break
    return floor
