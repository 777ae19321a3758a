"""Work out which of an op's inputs or outputs each tensor is meant to be."""

from typing import NamedTuple

from logscope.knowledge.signatures import Slot, spread_over
from logscope.singleop.tensors import TensorEntry


class Binding(NamedTuple):
    pairs: list[
        tuple[Slot, TensorEntry]
    ]  # in the order that the op needs; it may lack extra tensors
    guessed: bool = False  # from dtypes, for want of names

    def of(self, name: str) -> list[TensorEntry]:
        return [tensor for slot, tensor in self.pairs if slot.name == name and not tensor.absent]


def bind(slots: list[Slot], tensors: list[TensorEntry]) -> Binding | None:
    """None if the tensors cannot be shared out among several lists without names."""
    if (named := _by_name(slots, tensors)) is not None:
        return Binding(named)
    pairs = by_position(slots, tensors)
    if pairs is None:
        return None
    if any(slot.dynamic for slot in slots) and not _dtypes_fit(pairs):
        # Ops differ in whether the axis comes before or after the list, as Concat and ConcatV2 do.
        for turned in (tensors[-1:] + tensors[:-1], tensors[1:] + tensors[:1]):
            other = by_position(slots, turned) or []
            small = all(len(t.shape or []) <= 1 for slot, t in other if not slot.dynamic)
            if small and _dtypes_fit(other):
                return Binding(other, guessed=True)
    return Binding(pairs)


def by_position(
    slots: list[Slot], tensors: list[TensorEntry]
) -> list[tuple[Slot, TensorEntry]] | None:
    places = spread_over(slots, len(tensors))
    return None if places is None else list(zip(places, tensors, strict=False))


def _dtypes_fit(pairs: list[tuple[Slot, TensorEntry]]) -> bool:
    return all(slot.takes(tensor.dtype) for slot, tensor in pairs)


def _by_name(
    slots: list[Slot], tensors: list[TensorEntry]
) -> list[tuple[Slot, TensorEntry]] | None:
    """None unless the names settle it. Names are free, so one that the op lacks voids them all."""
    members: dict[Slot, list[TensorEntry]] = {slot: [] for slot in slots}
    unnamed = []
    for tensor in tensors:
        if tensor.absent:
            continue
        if not tensor.name:
            unnamed.append(tensor)
        elif (slot := _slot_named(slots, tensor)) and (slot.dynamic or not members[slot]):
            members[slot].append(tensor)
        else:
            return None
    empty = [slot for slot in slots if not slot.optional and not members[slot]]
    if not any(members.values()):
        return None
    if len(empty) == 1 and empty[0].dynamic:
        members[empty[0]] = unnamed
    elif len(unnamed) == len(required := [slot for slot in empty if slot.required]):
        members.update((slot, [tensor]) for slot, tensor in zip(required, unnamed, strict=True))
    else:
        return None
    return [(slot, tensor) for slot in slots for tensor in members[slot]]


def _slot_named(slots: list[Slot], tensor: TensorEntry) -> Slot | None:
    for slot in slots:
        if slot.name == (tensor.group or tensor.name) and (slot.dynamic or not tensor.group):
            return slot
    numbered = (
        slot
        for slot in slots
        if slot.dynamic
        and tensor.name.startswith(slot.name)
        and tensor.name[len(slot.name) :].isdigit()
    )
    return None if tensor.group else next(numbered, None)
