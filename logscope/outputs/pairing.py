"""Work out which of one sample's files holds which output: by name, then values, then size."""

from collections.abc import Callable
from typing import NamedTuple

from logscope.outputs.files import Saved
from logscope.outputs.folders import flattened, output_name
from logscope.outputs.judging import Outcome, closest_agreement, judge
from logscope.outputs.measures import MOST_RELATIVE_ERROR
from logscope.outputs.readings import Expected, plain_values
from logscope.outputs.record import Fault

_UNEXPLAINED = ("values", "integers", "size", "ambiguous", "nan", "zeros")
_MOST_PAIRS = 32 * 32
Pair = tuple[int, int]  # a file and an output, by their places in the lists


class Pairing(NamedTuple):
    outcomes: list[Outcome]
    order: Fault | None
    missing: list[Expected]
    extra: list[Saved]
    guessed: bool  # some file was paired by its size alone


def pair_up(outputs: list[Expected], files: list[Saved]) -> Pairing:
    return _Pairer(outputs, files).run()


class _Pairer:
    def __init__(self, outputs: list[Expected], files: list[Saved]) -> None:
        self._outputs, self._files = outputs, files
        named = ((at, self._named_output(file)) for at, file in enumerate(files))
        self._named = {at: output for at, output in named if output is not None}
        self._judged: dict[Pair, Outcome] = {}
        self._paired: dict[int, int] = {}

    def run(self) -> Pairing:
        self._keep_named(lambda one: bool(one.measures and one.measures.is_rounding))
        self._pair_by_values()
        proven = set(self._paired)
        self._keep_named(lambda one: one.measures is not None)
        before = len(self._paired)
        self._pair_by_size()
        guessed = len(self._paired) > before and len(self._outputs) * len(self._files) > 1
        self._keep_named(lambda _: True)
        if len(last := self._open_pairs()) == 1:
            self._paired.update(last)
        pairs = sorted(self._paired.items(), key=lambda pair: pair[1])
        taken = set(self._paired.values())
        return Pairing(
            [self._judge(pair) for pair in pairs],
            self._order(proven),
            [output for at, output in enumerate(self._outputs) if at not in taken],
            [file for at, file in enumerate(self._files) if at not in self._paired],
            guessed,
        )

    def _named_output(self, file: Saved) -> int | None:
        names = [flattened(output.name) for output in self._outputs]
        if flattened(file.name) in names:
            return names.index(flattened(file.name))
        position = output_name(file.name).position
        positions = [output.position for output in self._outputs]
        return positions.index(position) if position is not None and position in positions else None

    def _judge(self, pair: Pair) -> Outcome:
        if pair not in self._judged:
            self._judged[pair] = judge(self._outputs[pair[1]], self._files[pair[0]])
        return self._judged[pair]

    def _is_open(self, pair: Pair) -> bool:
        return pair[0] not in self._paired and pair[1] not in self._paired.values()

    def _open_pairs(self) -> list[Pair]:
        """A stray file may not stand in for an output that has a file of its own."""
        spoken_for = {output for file, output in self._named.items() if file not in self._paired}
        taken = set(self._paired.values())
        return [
            (file, output)
            for file in range(len(self._files))
            if file not in self._paired
            for output in range(len(self._outputs))
            if output not in taken and (file in self._named or output not in spoken_for)
        ]

    def _take(self, best_first: list[Pair]) -> None:
        for pair in best_first:
            if self._is_open(pair):
                self._paired[pair[0]] = pair[1]

    def _keep_named(self, fits: Callable[[Outcome], bool]) -> None:
        named = self._named.items()
        self._take([pair for pair in named if self._is_open(pair) and fits(self._judge(pair))])

    def _pair_by_values(self) -> None:
        pairs, errors = self._open_pairs(), {}
        if len(pairs) > _MOST_PAIRS:  # so many files are samples, and each has its own name
            pairs = [pair for pair in pairs if pair[0] not in self._named]
        for file, output in pairs if len(pairs) > 1 or self._named else ():
            limit = MOST_RELATIVE_ERROR
            if (named := self._named.get(file)) is not None:
                if named == output or not self._outputs[output].values.energy:
                    continue
                if measures := self._judge((file, named)).measures:
                    limit = measures.limit_for_a_cause
            if found := closest_agreement(self._outputs[output], self._files[file], limit):
                errors[file, output] = found.relative_error
        self._take(sorted(errors, key=errors.__getitem__))

    def _pair_by_size(self) -> None:
        def likeness(pair: Pair) -> tuple[bool, float]:
            outcome = self._judge(pair)
            explained = not any(fault.id in _UNEXPLAINED for fault in outcome.faults)
            return explained, (outcome.measures and outcome.measures.cosine) or 0

        def fits(file: int, output: int) -> bool:
            wanted = self._outputs[output]
            return plain_values(wanted, self._files[file]).size == wanted.values.size

        # A file's size alone does not overrule its name, unless another file takes its place.
        pairs = [pair for pair in self._open_pairs() if fits(*pair)]
        refilled = {output for _, output in pairs} | set(self._paired.values())
        pairs = [pair for pair in pairs if self._named.get(pair[0], pair[1]) in refilled]
        self._take(sorted(pairs, key=likeness, reverse=True))

    def _order(self, proven: set[int]) -> Fault | None:
        moved = {f: o for f, o in sorted(self._paired.items()) if self._named.get(f, o) != o}
        if not moved:
            return None
        rows = (f"{self._files[f].name} = {self._outputs[o].name}" for f, o in moved.items())
        file, output = next(iter(moved.items()))
        facts = {
            "file": self._files[file].name,
            "name": self._outputs[output].name,
            "named": self._outputs[self._named[file]].name,
        }
        sure = len(moved) > 1 and any(
            file in proven and self._files[file].values.size > 1 for file in moved
        )
        return Fault("order", facts, None if sure else "medium", figure=tuple(rows))
