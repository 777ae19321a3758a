"""Check an entry's tensors against the op's signature: count, order, names and dtypes."""

from collections import Counter
from collections.abc import Iterator

from logscope.knowledge.signatures import Slot
from logscope.singleop import spellings
from logscope.singleop.binding import Binding
from logscope.singleop.entries import Entry
from logscope.singleop.faults import Edit, Fault, fault
from logscope.singleop.nodes import (
    Array,
    rename_member,
    replace_items,
    set_member,
    text_of,
    to_text,
)
from logscope.singleop.tensors import TensorEntry
from logscope.tensors.dtypes import ATC_DTYPES


def check_side(
    entry: Entry, key: str, slots: list[Slot], tensors: list[TensorEntry], binding: Binding | None
) -> Iterator[Fault]:
    """`key` is input_desc or output_desc."""
    facts = {"key": key, "order": ", ".join(map(str, slots)) or "-"}
    given = sum(not tensor.absent for tensor in tensors)
    needed = sum(slot.required for slot in slots)
    if given < needed:
        yield fault(
            "too-few-tensors", entry.node.at(key, "op"), given=given, needed=needed, **facts
        )
        return
    if binding is None:
        if key == "input_desc":
            yield fault("lists-unclear", entry.node.at(key, "op"), **facts)
        return
    yield from _check_order(entry, key, slots, tensors, binding, facts["order"])
    bound = {id(tensor) for _, tensor in binding.pairs}
    if extra := [tensor for tensor in tensors if id(tensor) not in bound and not tensor.absent]:
        yield fault("too-many-tensors", extra[0].node.at(), given=given, most=len(slots), **facts)
    for slot, tensor in binding.pairs:
        if tensor.absent and slot.required:
            yield fault("required-input-absent", tensor.node.at("type"), slot=slot.name, **facts)
        elif not slot.takes(tensor.dtype):
            writable = ", ".join(dtype for dtype in slot.dtypes if dtype in ATC_DTYPES)
            yield fault(
                "dtype-not-listed",
                tensor.node.at("type"),
                slot=slot.name,
                dtype=tensor.dtype,
                dtypes=", ".join(slot.dtypes),
                writable=writable or None,
            )
    lists = [slot for slot in slots if slot.dynamic]
    if len(lists) == 1 and not binding.of(lists[0].name):
        yield fault("list-empty", entry.node.at(key, "op"), slot=lists[0].name, **facts)


def _check_order(
    entry: Entry,
    key: str,
    slots: list[Slot],
    tensors: list[TensorEntry],
    binding: Binding,
    order: str,
) -> Iterator[Fault]:
    wanted: list[TensorEntry | None] = []
    for slot in slots:
        members = [tensor for bound, tensor in binding.pairs if bound is slot]
        wanted += members or ([] if slot.dynamic else [None])
    while wanted and wanted[-1] is None:
        wanted.pop()
    given = [id(tensor) for tensor in tensors]
    moved = [t for at, t in enumerate(wanted) if t and [id(t)] != given[at : at + 1]]
    if not moved:
        return
    items = [text_of(tensor.node) if tensor else to_text(spellings.ABSENT) for tensor in wanted]
    array = entry.node[key]
    edits = [replace_items(array, items)] if isinstance(array, Array) else []
    first = moved[0]
    real = [id(tensor) for tensor in tensors if not tensor.absent]
    in_order = real == [id(tensor) for tensor in wanted if tensor and not tensor.absent]
    if in_order and any(slot.dynamic and not binding.of(slot.name) for slot in slots):
        return  # we do not know whether an empty list takes a placeholder
    found = fault(
        "optional-input-skipped" if in_order else "tensor-order",
        first.node.at("dynamic_input", "name", "type"),
        edits,
        key=key,
        slot=next(slot.name for slot, tensor in binding.pairs if tensor is first),
        given=given.index(id(first)),
        needed=next(at for at, tensor in enumerate(wanted) if tensor is first),
        order=order,
    )
    yield found._replace(confidence="medium") if binding.guessed else found


def check_names(
    tensors: list[TensorEntry], binding: Binding | None, inputs: bool
) -> Iterator[Fault]:
    """Names must be unique, and an op with a list of inputs also looks its inputs up by them."""
    pairs = binding.pairs if binding else []
    right: dict[int, tuple[Slot, str]] = {}
    lengths: Counter[str] = Counter()
    for slot, tensor in pairs:
        right[id(tensor)] = slot, f"{slot.name}{lengths[slot.name] if slot.dynamic else ''}"
        lengths[slot.name] += 1

    def renaming(misnamed: list[TensorEntry]) -> list[Edit]:
        known = (tensor for tensor in misnamed if id(tensor) in right)
        return [edit for tensor in known for edit in _rename(tensor, *right[id(tensor)], inputs)]

    namesakes: dict[str, list[TensorEntry]] = {}
    for tensor in tensors:
        namesakes.setdefault(tensor.name, []).append(tensor)
    for name, same in namesakes.items():
        if name and len(same) > 1:
            home = right[id(same[0])][0] if id(same[0]) in right else None
            yield fault(
                "name-repeated",
                same[1].node.at("dynamic_input", "name"),
                renaming(same),
                name=name,
                first=same[0].where,
                where=same[1].where,
                group=home.name if inputs and home and home.dynamic else None,
            )
    if not inputs:
        return
    if not any(slot.dynamic for slot, _ in pairs):
        for tensor in (tensor for _, tensor in pairs if tensor.group):
            yield fault("no-such-list", tensor.node.at("dynamic_input"), group=tensor.group)
        return
    misnamed = [
        tensor
        for _, tensor in pairs
        if not tensor.absent and tensor.name != right[id(tensor)][1]
        if not tensor.name or len(namesakes[tensor.name]) == 1
    ]
    if misnamed:
        # Members numbered out of order may be in the wrong order, or have the wrong numbers.
        shuffled = {tensor.name for tensor in misnamed} == {right[id(t)][1] for t in misnamed}
        yield fault(
            "input-unnamed",
            misnamed[0].node.at("dynamic_input", "name"),
            [] if shuffled else renaming([tensor for _, tensor in pairs if not tensor.absent]),
            where=misnamed[0].where,
            name=right[id(misnamed[0])][1],
            names=", ".join(name for _, name in right.values()),
        )


def _rename(tensor: TensorEntry, slot: Slot, name: str, is_input: bool) -> list[Edit]:
    node = tensor.node
    key, value = ("dynamic_input", slot.name) if is_input and slot.dynamic else ("name", name)
    other = "name" if key == "dynamic_input" else "dynamic_input"
    if is_input and other in node and key not in node:
        return [rename_member(node, other, key), set_member(node, other, value)]
    return [] if node.get(key) == value else [set_member(node, key, value)]


def check_shared_dtypes(pairs: list[tuple[Slot, TensorEntry]]) -> Iterator[Fault]:
    first: dict[str, TensorEntry] = {}
    for slot, tensor in pairs:
        if slot.type_var and tensor.dtype:
            other = first.setdefault(slot.type_var, tensor)
            if other.dtype != tensor.dtype:
                yield fault(
                    "dtypes-differ",
                    tensor.node.at("type"),
                    where=tensor.where,
                    dtype=tensor.dtype,
                    first=other.where,
                    first_dtype=other.dtype,
                )
