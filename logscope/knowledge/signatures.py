"""The inputs, outputs and attributes of CANN's built-in ops.

In tables/signatures.json an op is [inputs, outputs, attrs]. A tensor is `name:dtype set`, with `?`
after an optional name, `*` after a list's, and `:T` last where tensors share a dtype. An attr is
[name, type], and an optional one has its default third.
"""

from functools import cache
from typing import Any, NamedTuple

from logscope.knowledge.tables import table

_COUNTING_ATTRS = ("N", "num", "num_split", "num_partitions")


class Slot(NamedTuple):
    name: str
    optional: bool
    dynamic: bool
    dtypes: tuple[str, ...]  # empty where the prototype states none
    type_var: str

    @property
    def required(self) -> bool:
        return not self.optional and not self.dynamic

    def takes(self, dtype: str | None) -> bool:
        return not dtype or not self.dtypes or dtype in self.dtypes

    def __str__(self) -> str:
        return self.name + ("..." if self.dynamic else "?" if self.optional else "")


class AttrSpec(NamedTuple):
    type: str
    required: bool
    default: Any


class Signature(NamedTuple):
    op: str
    inputs: list[Slot]
    outputs: list[Slot]
    attrs: dict[str, AttrSpec]
    has_subgraphs: bool

    @property
    def counting_attr(self) -> str | None:
        """The attr that holds the length of the op's tensor list."""
        if not any(slot.dynamic for slot in self.inputs + self.outputs):
            return None
        # With another default, as in the YOLO ops, it counts something else.
        counting = (
            name
            for name, spec in self.attrs.items()
            if name in _COUNTING_ATTRS
            and spec.type == "int"
            and (spec.required or spec.default == 1)
        )
        return next(counting, None)


def spread(slots: list[Slot], length: int) -> list[Slot]:
    """A slot for each tensor, when every list has this length."""
    return [slot for slot in slots for _ in range(length if slot.dynamic else 1)]


def spread_over(slots: list[Slot], tensors: int) -> list[Slot] | None:
    """None if the number of tensors does not settle each list's length."""
    lists = sum(slot.dynamic for slot in slots)
    if lists > 1 or (lists and any(slot.optional for slot in slots)):
        return None
    return spread(slots, max(tensors - len(slots) + 1, 0))


def release() -> str:
    return f"CANN {table('signatures')['release']}"


def known_ops() -> list[str]:
    return list(table("signatures")["ops"])


@cache
def signature_of(op: str) -> Signature | None:
    if op not in table("signatures")["ops"]:
        return None
    inputs, outputs, attrs = table("signatures")["ops"][op]
    return Signature(
        op,
        [_slot(text) for text in inputs.split()],
        [_slot(text) for text in outputs.split()],
        {name: AttrSpec(kind, not rest, rest[0] if rest else None) for name, kind, *rest in attrs},
        op in table("signatures")["with_subgraphs"],
    )


def _slot(text: str) -> Slot:
    name, dtype_set, *type_var = text.split(":")
    dtypes = tuple(table("signatures")["dtype_sets"][int(dtype_set)].split())
    return Slot(name.rstrip("?*"), name[-1] == "?", name[-1] == "*", dtypes, "".join(type_var))
