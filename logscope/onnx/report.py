"""A report on a model, which also holds each node's place and the commands to run next."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logscope.findings import FileReport
from logscope.messages import Language, say
from logscope.onnx.drawing import columns

_PLACES = ("unsupported", "cpu", "unknown", "supported", "bpu", "folded")
_MOST_LISTED = 40


class Placement(NamedTuple):
    node: str
    op_type: str
    place: str
    limits: list[str]


@dataclass(frozen=True)
class ModelReport(FileReport):
    placements: list[Placement] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        placements = [placement._asdict() for placement in self.placements]
        return super().to_dict() | {"placements": placements, "commands": self.commands}

    def closing(self, language: Language, verbose: bool) -> list[str]:
        """The rows that follow the verdict."""
        rows = ["", *self._places(language, verbose)] if self.placements else []
        if self.commands:
            rows += ["", say("model.next-after-errors" if self.errors else "model.next", language)]
            rows += [f"  {command}" for command in self.commands]
        return rows

    def _places(self, language: Language, verbose: bool) -> list[str]:
        def words(phrase: str, **values: object) -> str:
            return say(f"model.{phrase}", language, **values)

        each = verbose or len(self.placements) <= _MOST_LISTED
        groups = defaultdict(list)
        for at, (node, op, place, limits) in enumerate(self.placements):
            groups[_PLACES.index(place), at if each else 0, op, tuple(limits)].append(node)
        keys = sorted(groups)
        cells = [words("place-heads").split("|")]
        for key in keys:
            first, *others = groups[key]
            nodes = words("n-nodes", n=len(others) + 1) if others else first
            cells.append([words(f"place-{_PLACES[key[0]]}"), key[2], nodes])
        head, *lines = columns(cells, None if verbose else 80)
        rows = [head]
        for key, line in zip(keys, lines, strict=True):
            rows += [line, *(f"    - {limit}" for limit in key[3])]
        counts = Counter(placement.place for placement in self.placements)
        totals = (f"{words(f'place-{p}')} {counts[p]:,}" for p in _PLACES if counts[p])
        summary = say("comma", language).join(totals)
        return [*rows, summary + ("" if each else words("each-node"))]
