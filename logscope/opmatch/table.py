"""A model and a call side by side, field by field."""

from collections.abc import Iterator

from logscope.findings import FieldPair, FieldState
from logscope.opmatch.compare import Mismatch, allowed_ranges, in_range, lacks_attr
from logscope.opmatch.maps import Model
from logscope.opmatch.results import Difference, Failure
from logscope.opmatch.values import bounds_text, field_texts
from logscope.parse.descriptors import Op, TensorDesc

ABSENT, UNKNOWN = "-", "?"


def fields_of(op: Op) -> dict[tuple[str, str], str]:
    """Every field that the descriptor shows, by (where, field)."""
    fields = {
        ("op", "opType"): op.type,
        ("op", "inputCount"): f"{len(op.inputs)}{'' if op.all_inputs else '+'}",
        ("op", "outputCount"): f"{len(op.outputs)}{'' if op.all_outputs else '+'}",
    }
    for where, tensor in op.tensors.items():
        for field, text in field_texts(tensor).items():
            if text or (field == "constValue" and tensor.is_const):
                fields[where, field] = text or UNKNOWN
    for name, value in op.attrs.items():
        partial = not op.all_attrs and name == next(reversed(op.attrs))
        fields[f"attr[{name}]", "attr"] = f"{value}..." if partial else value or '""'
    return fields


def _missing(op: Op, where: str, field: str) -> str:
    """Whether a field that a descriptor lacks is absent, or only not shown."""
    if field == "attr":
        return ABSENT if lacks_attr(op, where[5:-1]) else UNKNOWN
    if tensor := op.tensors.get(where):
        # A host tensor has a value, though no line prints it.
        no_value = field == "constValue" and tensor.is_const == 0 and not tensor.memtype
        return ABSENT if no_value else UNKNOWN
    return ABSENT if (op.all_inputs if where.startswith("in") else op.all_outputs) else UNKNOWN


def describe(found: list[Mismatch], model: Model, call: Op) -> list[Difference]:
    sides = [(op, fields_of(op)) for op in (model.op, call)] if found else []

    def difference(mismatch: Mismatch) -> Difference:
        where, field, certain, why, _ = mismatch
        if field == "evicted":
            return Difference(where, field, model.path, call.type, certain)
        loaded, executed = (
            fields.get((where, field)) or _missing(op, where, field) for op, fields in sides
        )
        if why == "range" and (ranges := allowed_ranges(model.op.tensors[where])):
            loaded = f"[{', '.join(map(bounds_text, ranges))}]"
        return Difference(where, field, loaded, executed, certain, why)

    return list(map(difference, found))


def side_by_side(model: Model | None, call: Op | None, found: list[Difference]) -> list[FieldPair]:
    """With only one of the two, the other column is empty."""
    loaded, executed = (fields_of(op) if op else {} for op in (model and model.op, call))
    states: dict[tuple[str, str], FieldState] = {
        (one.where, one.field): "fatal" if one.certain else "suspect" for one in found
    }
    rows: list[FieldPair] = []
    for key in sorted(loaded | executed | states, key=lambda key: _position(key, key in states)):
        if not (model and call):
            state = states.get(key, "same")
            rows.append(FieldPair(*key, loaded.get(key, ""), executed.get(key, ""), state))
        elif key[1] != "evicted":
            left = loaded.get(key) or _missing(model.op, *key)
            right = executed.get(key) or _missing(call, *key)
            rows.append(
                FieldPair(*key, left, right, states.get(key) or _state(key, left, right, states))
            )
            if key[1] == "Shape" and model.dynamic and key in loaded and key in executed:
                rows += _dims(key[0], model.op.tensors[key[0]], call.tensors[key[0]], rows[-1])
    # What is at fault comes first, where a small screen shows it.
    faulty = {where.partition("[")[0] if field == "attr" else where for where, field in states}
    return sorted(rows, key=lambda row: (row.where != "op", row.group not in faulty))


def beside_closest(failure: Failure) -> list[FieldPair]:
    closest = failure.candidates[0].model if failure.candidates else None
    return side_by_side(closest, failure.call, failure.differences) if failure.call else []


def _state(
    key: tuple[str, str], left: str, right: str, states: dict[tuple[str, str], FieldState]
) -> FieldState:
    if any(text == UNKNOWN or text.endswith(("...", "+", "...]")) for text in (left, right)):
        return "unknown"
    if left == right:
        return "same"
    # Where the counts differ, ACL never gets as far as comparing the tensors.
    side = key[0].partition("[")[0]
    follows = ("op", f"{side}Count") in states or (
        key[1] == "constValue" and any(where == key[0] for where, _ in states)
    )
    return "unknown" if follows else "harmless"


def _dims(where: str, model: TensorDesc, call: TensorDesc, shape: FieldPair) -> Iterator[FieldPair]:
    ranges, dims = allowed_ranges(model), call.shape or ()
    if ranges and len(ranges) == len(dims):
        for index, (bounds, dim) in enumerate(zip(ranges, dims, strict=True)):
            fits = dim >= 0 and in_range(dim, bounds)
            state: FieldState = (
                "same" if fits or shape.state in ("same", "harmless") else shape.state
            )
            yield FieldPair(where, f"  dim {index}", bounds_text(bounds), str(dim), state)


_FIELD_ORDER = (
    "opType",
    "inputCount",
    "outputCount",
    *field_texts(TensorDesc()),
    "attr",
    "evicted",
)


def _position(key: tuple[str, str], at_fault: bool) -> tuple[int, int, bool, str, int]:
    part, _, index = key[0].partition("[")
    number = int(index[:-1]) if part in ("input", "output") else 0
    group = ("op", "input", "output", "attr").index(part)
    return group, number, not at_fault, index, _FIELD_ORDER.index(key[1])
