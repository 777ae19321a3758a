"""Put a description together, and lay it out with one tensor or attribute a line."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from logscope.knowledge.signatures import Slot
from logscope.messages import Language, say
from logscope.singleop.checking import check_source
from logscope.singleop.nodes import to_text
from logscope.singleop.source import Source
from logscope.singleop.spellings import ABSENT

Json = dict[str, Any]


class Written(NamedTuple):
    entries: list[Json]
    notices: list[str]
    sources: Sequence[str] = ()  # the files that it was made from

    @property
    def text(self) -> str:
        return "[\n" + ",\n".join(map(_lay_out, self.entries)) + "\n]\n"


class CannotDescribeError(Exception):
    """Holds the name of the phrase that says why, and its values."""

    def __init__(self, phrase: str, **values: object) -> None:
        super().__init__(phrase)
        self._phrase = phrase
        self._values = values
        self.others: list[CannotDescribeError] = []  # further reasons

    def why(self, language: Language) -> str:
        first = say(f"singleop.{self._phrase}", language, **self._values)
        rest = (other.why(language) for other in self.others)
        return say("singleop.and-also", language).join([first, *rest])


def tensor(dtype: str, shape: Sequence[int], layout: str = "ND", const: Any = None) -> Json:
    """A dynamic dim gets a range with no upper limit."""
    described: Json = {"format": layout, "shape": list(shape), "type": dtype}
    if -1 in shape:
        described["shape_range"] = [[1, -1] for dim in shape if dim == -1]
    if const is not None:
        described |= {"is_const": True, "const_value": const}
    return described


def integers(values: Any, dtype: str = "int32") -> Json:
    """A constant, from a number or from nested lists."""
    shape, flat = [], [values]
    while flat and isinstance(flat[0], list):
        shape.append(len(flat[0]))
        flat = [item for row in flat for item in row]
    return tensor(dtype, shape, const=flat)


def named(slot: Slot, described: Json | None) -> Json:
    if described is None or described == ABSENT:
        return dict(ABSENT)
    return {"dynamic_input" if slot.dynamic else "name": slot.name} | described


def entry(
    op: str, inputs: list[Json], outputs: list[Json], attrs: Iterable[tuple[str, str, Any]]
) -> Json:
    described: Json = {"op": op, "input_desc": inputs, "output_desc": outputs}
    if listed := [{"name": name, "type": kind, "value": value} for name, kind, value in attrs]:
        described["attr"] = listed
    return described


def require_sound(described: Json, language: Language) -> None:
    """Nothing is written that `check` would refuse."""
    text = Written([described], []).text
    if errors := check_source(Source("", len(text), text, []), language).errors:
        raise CannotDescribeError("would-fail", title=errors[0].title)


def _lay_out(described: Json) -> str:
    members = []
    for key, value in described.items():
        text = to_text(value)
        if isinstance(value, list) and value:
            text = "[\n" + ",\n".join(f"      {to_text(item)}" for item in value) + "\n    ]"
        members.append(f"    {to_text(key)}: {text}")
    return "  {\n" + ",\n".join(members) + "\n  }"
