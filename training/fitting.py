"""Fit both models, and measure them on the folds that they were not fitted to."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple
from unittest import mock

from logscope import api
from logscope.judge import scoring
from logscope.knowledge import Library, classifier
from logscope.places import PATTERNS
from logscope.toml_cache import rules_in, unpack
from training.categories import examples_in, fit_table, known_examples
from training.corpus import FOLDS, Answer, Case, answer
from training.weights import START, calibrate, choice_in, fit_weights


class Models(NamedTuple):
    weights: dict[str, float]
    table: bytes
    high_from: float = 0.0

    def save(self) -> None:
        scores = {"high_from": self.high_from, "weights": self.weights}
        scoring.WEIGHTS.write_text(json.dumps(scores, indent=1) + "\n", "utf-8")
        classifier.TABLE.write_bytes(self.table)


@contextmanager
def using(models: Models) -> Iterator[None]:
    scores = scoring.Model(models.weights, models.high_from)
    with (
        mock.patch.object(scoring, "model", lambda: scores),
        mock.patch.object(classifier, "table", lambda: memoryview(models.table).cast("b")),
    ):
        classifier.scores_of.cache_clear()
        yield
    classifier.scores_of.cache_clear()


@contextmanager
def without_rules() -> Iterator[None]:
    """Silence each rule that names a cause or a symptom, to show what the rest can do alone."""
    named = ("cause", "wrapper")
    rules = map(unpack, rules_in(PATTERNS)[0].values())
    ids = {rule["id"] for rule in rules if "en" in rule and rule["role"] in named}
    library = Library(silenced=ids)
    with mock.patch.object(api, "builtin_library", lambda: library):
        yield


def cross_validate(cases: list[Case], rules: bool = True) -> tuple[Models, list[Answer]]:
    """The models of the whole corpus, and each case's answer by models that had not seen it."""
    failed = [case for case in cases if case.failed]
    # From fixed values, so that the result does not depend on the models that it replaces.
    with using(Models(START, fit_table(known_examples()))):
        data = [(case, choice_in(case), examples_in(case)) for case in failed]
        # Most choices are easy once a rule knows the cause. New logs are more like these.
        with without_rules():
            data += [(case, choice_in(case), []) for case in failed]

    def fit(without: int | None) -> Models:
        kept = [(choice, examples) for case, choice, examples in data if case.fold != without]
        examples = [example for _, some in kept for example in some]
        weights = fit_weights([choice for choice, _ in kept if choice])
        return Models(weights, fit_table(known_examples() + examples))

    answers: list[tuple[Answer, float]] = []
    for fold in range(FOLDS):
        with using(fit(fold)), nullcontext() if rules else without_rules():
            for case in (case for case in cases if case.fold == fold):
                given = answer(case)
                answers.append((given, case.candidates()[0].certainty if given.high else 0))
    floor = calibrate([(certainty, not given.miss) for given, certainty in answers if given.high])
    calibrated = [given._replace(high=certainty >= floor) for given, certainty in answers]
    return fit(None)._replace(high_from=floor), sorted(calibrated)
