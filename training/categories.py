"""Fit the table that names a line's category."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from logscope.knowledge import builtin_library, recognise
from logscope.knowledge.catalogue import catalogue
from logscope.knowledge.categories import CATEGORIES
from logscope.knowledge.classifier import BUCKETS, UNIT, buckets_of, component_of, text_of
from logscope.knowledge.formats import fixed_parts
from logscope.parse import parse_alone
from logscope.places import PATTERNS
from logscope.toml_cache import rules_in, unpack
from training.corpus import CORPUS, Case
from training.statements import read_statements

_LINES_OF_A_CASE = 2
_MINED_WEIGHT = 0.3  # most of the vendor's statements are seldom met
_PROSE_WEIGHT = 0.3  # our own wording of a failure is not how logs word it


class Example(NamedTuple):
    buckets: list[int]
    category: str
    weight: float = 1.0


@cache
def known_examples() -> list[Example]:
    """From corpus/messages.tsv and statements.tsv, the rules and the code entries."""
    rows = (CORPUS / "messages.tsv").read_text("utf-8").splitlines()[1:]
    written = [Example(buckets_of(text), name) for name, text in (r.split("\t") for r in rows)]
    mined = (
        Example(one.buckets, one.category, _MINED_WEIGHT)
        for one in read_statements()
        if one.role == "origin"
    )
    return [*written, *mined, *_from_rules(), *_from_codes()]


def _from_rules() -> Iterator[Example]:
    for rule in map(unpack, rules_in(PATTERNS)[0].values()):
        category = rule.get("category") or ("unknown" if rule["role"] == "wrapper" else "")
        for sample in rule["samples"] if category else ():
            for event in parse_alone("-", 1, sample):
                if match := recognise(event, builtin_library()):
                    yield Example(buckets_of(text_of(match), event.module), category)
        if category and "en" in rule:
            yield Example(buckets_of(rule["en"]["title"]), category, _PROSE_WEIGHT)


def _from_codes() -> Iterator[Example]:
    for entry in catalogue().entries():
        if entry.role == "cause" and entry.category:
            yield Example(buckets_of(entry.text["en"].meaning), entry.category, _PROSE_WEIGHT)
            for text in entry.formats:
                words = " ".join(fixed_parts(text))
                yield Example(buckets_of(words), entry.category, _PROSE_WEIGHT)


def examples_in(case: Case) -> list[Example]:
    """Its labelled root lines. The first of a case's categories is the likeliest."""
    lines = (
        match
        for candidate in case.candidates()
        for match in (candidate.root, *(match for match, _ in candidate.alternatives))
        if match.event.line in case.root_lines and not match.passes_on
    )
    first = sorted(lines, key=lambda match: match.event.line)[:_LINES_OF_A_CASE]
    return [Example(buckets_of(text_of(m), component_of(m)), case.categories[0]) for m in first]


def fit_table(examples: list[Example]) -> bytes:
    sizes = numpy.array([len(example.buckets) for example in examples])
    matrix = csr_matrix(
        (
            numpy.repeat(sizes**-0.5, sizes),
            numpy.concatenate([example.buckets for example in examples]).astype("int32"),
            numpy.concatenate([[0], sizes.cumsum()]).astype("int32"),
        ),
        shape=(len(examples), BUCKETS),
    )
    machine = LinearSVC(C=0.7, fit_intercept=False, dual=True, random_state=0, max_iter=5000)
    labels = [CATEGORIES.index(example.category) for example in examples]
    machine.fit(matrix, labels, [example.weight for example in examples])
    return bytes((machine.coef_.T * UNIT).round().clip(-127, 127).astype("int8").tobytes())
