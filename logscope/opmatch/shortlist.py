"""Of thousands of models of one op, the few that can be closest to a call.

Static models that differ only in their shapes are of one kind. They differ from a call alike in
every other field, so the closest of a kind are those that share most of its shapes and dims.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from heapq import nlargest
from operator import itemgetter

from logscope.opmatch.maps import Model
from logscope.parse.descriptors import Op

_OF_A_KIND = 3
_SHAPE = re.compile(r"(?<= Shape = \[)[\d, ]*(?=\])")
_STORAGE_SHAPE = re.compile(r"StorageShape = \[[\d, ]+\]")


class _Kind:
    def __init__(self) -> None:
        self.numbers: list[int] = []
        self._with: defaultdict[Hashable, list[int]] = defaultdict(list)  # a shape, or a dim

    def add(self, number: int, shapes: list[str]) -> None:
        self.numbers.append(number)
        for place, shape in enumerate(shapes):
            self._with[place, shape].append(number)
            for key in _dims(place, shape):
                self._with[key].append(number)

    def closest(self, shapes: list[str], among: range) -> set[int]:
        """By whole shapes, then by dims, and last the newest."""
        wholes = self._counted(iter(enumerate(shapes)), among)
        most = max(wholes.values(), default=0)
        best = {number for number, count in wholes.items() if count == most}
        dims = self._counted((key for pair in enumerate(shapes) for key in _dims(*pair)), among)
        near = (pair for pair in dims.items() if not best or pair[0] in best)
        chosen = [number for number, _ in nlargest(_OF_A_KIND, near, key=itemgetter(1, 0))]
        chosen += nlargest(_OF_A_KIND, best) + _within(self.numbers, among, _OF_A_KIND)[::-1]
        return set(list(dict.fromkeys(chosen))[:_OF_A_KIND])

    def _counted(self, keys: Iterator[Hashable], among: range) -> Counter[int]:
        counts: Counter[int] = Counter()
        for key in keys:
            if len(numbers := self._with.get(key, [])) < len(self.numbers):  # or it tells nothing
                counts.update(_within(numbers, among, len(numbers)))
        return counts


class Shortlist:
    def __init__(self, models: list[Model]) -> None:
        self._kinds: defaultdict[Hashable, _Kind] = defaultdict(_Kind)
        for number, model in enumerate(models):
            text = model.passage.text.partition("OpType:")[2]
            kind = _SHAPE.sub("", _STORAGE_SHAPE.sub("", text))
            # A dynamic model's ranges, and a constant, must be weighed one by one.
            plain = not (
                model.said_dynamic or model.evicted or "Shape = [-" in kind or ", -" in kind
            )
            self._kinds[kind if plain else number].add(number, _SHAPE.findall(text))

    def closest(self, call: Op, among: range) -> list[int]:
        shapes = [", ".join(map(str, one.shape or ())) for one in (*call.inputs, *call.outputs)]
        return sorted(n for kind in self._kinds.values() for n in kind.closest(shapes, among))


def _dims(place: int, shape: str) -> list[Hashable]:
    dims = shape.split(", ")
    return [(place, len(dims), axis, dim) for axis, dim in enumerate(dims)]


def _within(numbers: list[int], among: range, most: int) -> list[int]:
    end = bisect_left(numbers, among.stop)
    return numbers[max(bisect_left(numbers, among.start), end - most) : end]
