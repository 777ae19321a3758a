"""ACL's own rules for whether a call fits a model. Only what makes it refuse is a mismatch."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import prod
from typing import NamedTuple

from logscope.parse.descriptors import Op, Ranges, TensorDesc

UNKNOWN_RANK = (-2,)
HOST = 1
_GAPS_TRIED = 8
_SHIFT_COST = 0.5  # the odd tensor is most often the last
_MINUS_ZERO = re.compile(r"(?<![^\s,\[])-0(?![^,\]])")
_AFTER_VALUE = re.compile(r"(?:\}*,[ \w.:/-]*|\}+|(?<![^\s\[])-0?)$")
_SPLIT_CHARACTER = "\ufffd"
_NUMBERS = re.compile(r"[-+.\de\[\], ]+")


class Release(NamedTuple):
    """How this ACL matches, as far as the log shows; None where it does not."""

    hashed: bool | None = None  # recent: fixed dims go by their range, and floats are exact
    compares_ranges: bool | None = None  # of static models
    retries_const: bool | None = None  # for dynamic models


class Mismatch(NamedTuple):
    where: str
    field: str
    certain: bool = True
    why: str = ""  # which of a field's several ways of differing
    size: float = 1  # only to rank models that differ in the same fields


def mismatches(
    model: Op, dynamic: bool, call: Op, release: Release, compiling: bool = False
) -> list[Mismatch]:
    found: list[Mismatch] = []
    pairs: list[tuple[str, TensorDesc, TensorDesc]] = []
    if model.type != call.type:
        found.append(Mismatch("op", "opType"))
    for side, loaded, called, all_loaded, all_called in (
        ("input", model.inputs, call.inputs, model.all_inputs, call.all_inputs),
        ("output", model.outputs, call.outputs, model.all_outputs, call.all_outputs),
    ):
        if (all_loaded and len(called) > len(loaded)) or (all_called and len(loaded) > len(called)):
            # Which tensor is the odd one is not known, so the others only count towards the rank.
            size = min(
                sum(len(_tensor_faults(*pair, dynamic, release, compiling)) for pair in aligned)
                + len(list(_const_faults([("", *pair) for pair in aligned], True)))
                + (_SHIFT_COST if shifted else 0)
                for shifted, aligned in enumerate(_alignments(loaded, called))
            )
            found.append(Mismatch("op", f"{side}Count", size=size + abs(len(loaded) - len(called))))
        else:
            aligned = zip(loaded, called, strict=False)
            pairs += [(f"{side}[{n}]", *pair) for n, pair in enumerate(aligned)]
    for where, tensor, given in pairs:
        faults = _tensor_faults(tensor, given, dynamic, release, compiling)
        found += [Mismatch(where, *fault[1:]) for fault in faults]
    found += _const_faults(pairs, release.retries_const if dynamic else True)
    return found + list(_attr_faults(model, call, release))


def weight_of(found: list[Mismatch]) -> float:
    """How many mismatches are certain. A differing tensor count weighs its `size`."""
    return sum(m.size if m.field.endswith("Count") else 1 for m in found if m.certain)


def _alignments(
    loaded: tuple[TensorDesc, ...], called: tuple[TensorDesc, ...]
) -> Iterator[list[tuple[TensorDesc, TensorDesc]]]:
    """Each way to pair the tensors if the longer list's extra ones are adjacent, last first."""
    shared = min(len(loaded), len(called))
    for gap in range(shared, -1, -1)[:_GAPS_TRIED]:
        yield [(loaded[n], called[n]) for n in (*range(gap), *range(gap - shared, 0))]


@lru_cache(maxsize=1 << 14)
def _tensor_faults(
    model: TensorDesc, call: TensorDesc, dynamic: bool, release: Release, compiling: bool
) -> list[Mismatch]:
    faults = [
        Mismatch("", field)
        for field, loaded, called in (
            ("DataType", model.dtype, call.dtype),
            ("Format", model.format, call.format),
            ("StorageFormat", model.storage_format, call.storage_format),
            ("memtype", model.memtype, call.memtype),
        )
        if _differ(loaded, called)
    ]
    if call.shape and call.has_unknown_dim and not compiling:
        # No model takes it; the closest is the one that it was made to compile.
        size = 1 + _distance(model.shape or (), call.shape)
        return [*faults, Mismatch("", "Shape", why="unknown-dim", size=size)]
    if model.shape is not None and call.shape is not None:
        if dynamic:
            faults += _range_faults(model, call, release)
        elif model.shape != call.shape:
            faults.append(Mismatch("", "Shape", size=_distance(model.shape, call.shape)))
    if not dynamic and release.compares_ranges is not False and _differ(model.ranges, call.ranges):
        faults.append(Mismatch("", "shapeRange", bool(release.compares_ranges)))
    return faults


def _differ(loaded: object, called: object) -> bool:
    return loaded is not None and called is not None and loaded != called


def _distance(loaded: tuple[int, ...], called: tuple[int, ...]) -> int:
    if len(loaded) != len(called):
        return 1 if prod(loaded) == prod(called) else 1 + len(set(loaded) ^ set(called))
    unequal = sum(a != b for a, b in zip(loaded, called, strict=True))
    return min(unequal, 1) if sorted(loaded) == sorted(called) else unequal


def allowed_ranges(model: TensorDesc) -> Ranges | None:
    """The bounds on each dim of a dynamic model's tensor, where -1 is no bound."""
    shape, ranges = model.shape, model.ranges
    if shape is None or ranges is None or shape == UNKNOWN_RANK:
        return None
    if len(ranges) >= len(shape):
        return ranges[: len(shape)]
    given = iter(ranges)
    return tuple(next(given, (-1, -1)) if dim < 0 else (dim, dim) for dim in shape)


def in_range(dim: int, bounds: tuple[int, int]) -> bool:
    return bounds[0] <= dim and (bounds[1] < 0 or dim <= bounds[1])


def _range_faults(model: TensorDesc, call: TensorDesc, release: Release) -> list[Mismatch]:
    loaded, called = model.shape or (), call.shape or ()
    if loaded == UNKNOWN_RANK:
        return []
    if len(loaded) != len(called):
        return [Mismatch("", "Shape", why="rank", size=_distance(loaded, called))]
    ranges = allowed_ranges(model)
    outside = 0
    for dim, bounds, asked in zip(called, ranges or (), _asked_ranges(call), strict=False):
        if dim >= 0:
            outside += not in_range(dim, bounds)
        elif asked:
            unbounded = asked[1] < 0 <= bounds[1]
            outside += unbounded or not all(in_range(end, bounds) for end in asked if end >= 0)
    if outside:
        return [Mismatch("", "Shape", why="range", size=outside)]
    moved = any(0 <= fixed != dim for fixed, dim in zip(loaded, called, strict=True))
    if moved and not (release.hashed and ranges):
        return [Mismatch("", "Shape", release.hashed is False, "fixed-dim")]
    return []


def _asked_ranges(call: TensorDesc) -> list[tuple[int, int] | None]:
    ranges = call.ranges and allowed_ranges(call)
    return list(ranges) if ranges else [None] * len(call.shape or ())


def retried_as_const(pairs: list[tuple[str, TensorDesc, TensorDesc]]) -> list[str]:
    """The tensors whose `isConst` the retry mends. It converts every host tensor, or none."""
    hosts = [pair for pair in pairs if pair[1].memtype == HOST and pair[2].is_const == 0]
    mended = [where for where, model, _ in hosts if model.is_const]
    return [] if any(model.is_const == 0 for _, model, _ in hosts) else mended


def _const_faults(
    pairs: list[tuple[str, TensorDesc, TensorDesc]], retries: bool | None
) -> Iterator[Mismatch]:
    mended = retried_as_const(pairs) if retries is not False else []
    for where, model, call in pairs:
        if where in mended:
            if retries is None:
                yield Mismatch(where, "isConst", False, "host")
        elif _differ(model.is_const, call.is_const):
            host = model.is_const and model.memtype == HOST
            why = ("no-retry" if retries is False else "mixed-hosts") if host else ""
            yield Mismatch(where, "isConst", why=why)
        elif model.is_const and model.dtype == call.dtype and _consts_differ(model, call):
            yield Mismatch(where, "constValue")


def _consts_differ(model: TensorDesc, call: TensorDesc) -> bool:
    # Another shape has other data as a matter of course.
    if _differ(model.const_words, call.const_words):
        return model.shape == call.shape or model.has_unknown_dim
    return any(a != b for a, b in zip(model.const_data, call.const_data, strict=False))


def _attr_faults(model: Op, call: Op, release: Release) -> Iterator[Mismatch]:
    if model.attr_text == call.attr_text or _begins(model, call) or _begins(call, model):
        return
    for name in sorted(model.attrs | call.attrs):
        where = f"attr[{name}]"
        if name not in model.attrs or name not in call.attrs:
            lacking = call if name in model.attrs else model
            if lacks_attr(lacking, name):
                yield Mismatch(where, "attr", why="missing" if lacking is call else "extra")
            continue
        (loaded, whole_loaded), (called, whole_called) = (
            _value(op, name, model.pasted or call.pasted) for op in (model, call)
        )
        if loaded == called or (not whole_loaded and called.startswith(loaded)):
            continue
        if whole_called or not loaded.startswith(called):
            yield Mismatch(where, "attr", bool(release.hashed) or not _round_alike(loaded, called))


def _begins(cut: Op, other: Op) -> bool:
    """Whether the attrs left by a cut are the other's, however their strings split."""
    return not cut.all_attrs and f"{other.attr_text}}}, ".startswith(cut.attr_text)


def shows(op: Op, mismatch: Mismatch) -> bool:
    """Whether the place of a mismatch lies before this descriptor's cut."""
    if op.all_attrs:
        return True
    if mismatch.field == "attr":
        return any(later > mismatch.where[5:-1] for later in op.attrs)
    if mismatch.where == "op":
        return op.all_inputs if mismatch.field == "inputCount" else op.all_outputs
    return op.all_outputs or op.tensors.get(mismatch.where, TensorDesc()).is_const is not None


def lacks_attr(op: Op, name: str) -> bool:
    """Names are printed in order, so one that a cut list has already passed is not in it."""
    return name not in op.attrs and (op.all_attrs or any(later > name for later in op.attrs))


def _value(op: Op, name: str, pasted: bool) -> tuple[str, bool]:
    """An attr's value as ACL compares it, and whether that is all of it."""
    value, whole = op.attrs[name], op.all_attrs or name != next(reversed(op.attrs))
    if not whole:  # a cut can land inside the next name
        value = _AFTER_VALUE.sub("", value)
    if _SPLIT_CHARACTER in value:  # by a cut, or between two pieces
        value, whole = value.partition(_SPLIT_CHARACTER)[0], False
    value = _MINUS_ZERO.sub("0", value)
    return "".join(value.split()) if pasted else value, whole


def _round_alike(loaded: str, called: str) -> bool:
    """Older releases compare floats to six decimals."""

    def rounded(value: str) -> str:
        return re.sub(r"\d+(?:\.\d+)?e-\d+|\d+\.\d+", lambda n: f"{float(n[0]):f}", value)

    return bool(_NUMBERS.fullmatch(loaded + called)) and rounded(loaded) == rounded(called)
