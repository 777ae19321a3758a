"""One score for a line: the sum of its features' weights, which `python -m training` fits."""

import json
from functools import cache
from math import exp
from typing import NamedTuple

from logscope.candidates import Candidate, Features
from logscope.judge.features import add_run_features
from logscope.places import MODEL

_TEMPERATURE = 2  # above 1, since the fitted weights are overconfident
WEIGHTS = MODEL / "weights.json"


class Model(NamedTuple):
    weights: dict[str, float]
    high_from: float  # the least certainty at which a rule's `high` stands


@cache
def model() -> Model:
    return Model(**json.loads(WEIGHTS.read_bytes()))


def score(features: Features) -> float:
    weights = model().weights
    return round(sum(weights[name] for name in features), 3)


def in_order(candidates: list[Candidate]) -> list[Candidate]:
    """Sort by time if there are several files and every error has one; else by file and line."""
    files = {file: n for n, file in enumerate(dict.fromkeys(c.root.event.file for c in candidates))}
    timed = len(files) > 1 and all(c.root.event.time for c in candidates if c.severity == "error")
    return sorted(
        candidates,
        key=lambda c: (c.root.event.time * timed, files[c.root.event.file], c.root.event.line),
    )


def by_score(candidates: list[Candidate]) -> list[Candidate]:
    """Best first; of equals, the earliest."""
    candidates = in_order(candidates)
    add_run_features(candidates)
    for candidate in candidates:
        candidate.score = score(candidate.features + candidate.context)
    return sorted(candidates, key=lambda candidate: -candidate.score)


def certainty(candidate: Candidate, rivals: list[Candidate]) -> float:
    """Its softmax share among the lines that could be the cause of the same failure.

    Lines that a rule puts in its category say the same thing, and so count for it. The
    unknown lines below it in its own cascade only pass it on.
    """
    # That the run went on unharmed is a rival too, unless its own test failed.
    agreeing, total = 0.0, float(candidate.success_follows and not candidate.test)
    for rival in rivals:
        if rival.test is not candidate.test:
            continue
        for match, features in ((rival.root, rival.features), *rival.alternatives):
            if (
                rival is candidate
                and match.event.line > candidate.root.event.line
                and not match.has_text
            ):
                continue
            belief = exp((score(features + rival.context) - candidate.score) / _TEMPERATURE)
            total += belief
            same = match.rule and match.rule.category == candidate.category
            agreeing += belief if same or match is candidate.root else 0
    return agreeing / total if total else 1.0
