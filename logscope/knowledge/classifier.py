"""Name the category of a line that no rule knows, by a linear model over hashed n-grams.

The table is patterns/model/categories.bin: for each bucket, one signed byte a category.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from logscope.knowledge.categories import CATEGORIES
from logscope.knowledge.matches import Match
from logscope.knowledge.tools import is_on_stack
from logscope.places import MODEL

BUCKETS = 1 << 15
UNIT = 32  # table steps in one unit of weight
TABLE = MODEL / "categories.bin"

_LONGEST_TEXT = 400
_MOST_AROUND = 6
_AROUND_WEIGHT, _CODE_WEIGHT, _PLAIN_WEIGHT = 0.4, 0.4, 0.4
_STATEMENT_WEIGHT, _STACK_WEIGHT = 0.3, 0.6
_CLEAR_MARGIN = 0.3
_FOLDERS = r"(?:/[\w.+@-]{1,64}){1,32}(?=/[\w.+@-]+/)"  # a path's leading folders say nothing
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\u4e00-\u9fff]|--"
_EXCEPTION = r"(?:\w+\.)*(\w+(?:Error|Exception))\b"


def buckets_of(text: str, module: str = "") -> list[int]:
    text = re.sub(_FOLDERS, "", text)[:_LONGEST_TEXT]
    words = [word.lower() for word in re.findall(_WORD, text)]
    features = {"", *words, *map(" ".join, pairwise(words))}
    for marked in (f"<{word}>" for word in words if len(word) > 3):
        features.update(marked[at : at + 5] for at in range(len(marked) - 4))
    if exception := re.match(_EXCEPTION, text):
        features.add(f"class {exception[1]}")
    if module:
        features.add(module.lower())
    return sorted({crc32(feature.encode()) % BUCKETS for feature in features})


def text_of(match: Match) -> str:
    """The line, what completes it, and the function that logged it."""
    event = match.event
    function = event.origin if event.from_cann else ""
    return " ".join([event.message, *(line.message for line in match.details), function])


def component_of(match: Match) -> str:
    return match.event.module or match.event.package


class Guess(NamedTuple):
    category: str
    is_clear: bool  # no other category came close


def classify(root: Match, around: Sequence[Match] = (), suggested: str = "") -> Guess:
    """`around` are other lines of its cascade, and `suggested` is its error code's category."""
    scores = dict(zip(CATEGORIES, scores_of(text_of(root), component_of(root)), strict=True))
    others = [scores_of(text_of(one), component_of(one)) for one in around[:_MOST_AROUND]]
    for category, column in zip(CATEGORIES, zip(*others, strict=True), strict=False):
        # Other lines can name a category, but their vagueness takes nothing from this one.
        if category not in ("unknown", "outside-ascend"):
            scores[category] += _AROUND_WEIGHT * max(max(column) + 0.5, 0)
    if statement := root.statement:
        scores[statement.category] += _STATEMENT_WEIGHT * (statement.category != "unknown")
    on_stack = root.event.from_cann or root.entry or statement or is_on_stack(root.event)
    if on_stack:
        scores["outside-ascend"] -= _STACK_WEIGHT
        scores["unknown"] -= _STACK_WEIGHT
    elif not root.event.package:
        scores["outside-ascend"] += _PLAIN_WEIGHT
    if suggested:
        scores[suggested] += _CODE_WEIGHT
    best, second = nlargest(2, scores, key=scores.__getitem__)
    return Guess(best, scores[best] - scores[second] >= _CLEAR_MARGIN)


@lru_cache(maxsize=1024)
def scores_of(text: str, module: str) -> list[float]:
    weights, width, buckets = table(), len(CATEGORIES), buckets_of(text, module)
    rows = (weights[bucket * width : (bucket + 1) * width] for bucket in buckets)
    return [sum(column) / UNIT / len(buckets) ** 0.5 for column in zip(*rows, strict=True)]


@cache
def table() -> memoryview:
    return memoryview(TABLE.read_bytes()).cast("b")
