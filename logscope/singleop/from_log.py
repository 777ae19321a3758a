"""Write the description whose model would match a call that ACL refused."""

import json
import re
from contextlib import suppress
from math import isfinite, prod
from typing import Any

from logscope.knowledge.signatures import Signature, signature_of, spread_over
from logscope.messages import Language, say
from logscope.opmatch import values
from logscope.opmatch.compare import in_range
from logscope.opmatch.results import Diff, Failure
from logscope.parse.descriptors import Op, TensorDesc
from logscope.singleop import writing
from logscope.singleop.fields import fits
from logscope.singleop.source import UnreadableError
from logscope.singleop.spellings import ABSENT, ATTR_TYPES
from logscope.singleop.writing import CannotDescribeError, Json, Written
from logscope.tensors.dtypes import ATC_DTYPES
from logscope.tensors.formats import ATC_FORMATS

_DTYPE_NAMES = {number: name for name, number in ATC_DTYPES.items()}
_FORMAT_NAMES = {number: name for name, number in ATC_FORMATS.items()}
_UNSET = -1
_GUESSES = ("bool", "int", "float", "list_int", "list_bool", "list_float", "list_list_int")


def describe_refused_calls(diff: Diff, path: str, language: Language) -> Written:
    if diff.status == "unread":
        reasons = (each.skipped for each in diff.inputs if each.skipped)
        raise UnreadableError(path, next(reasons, say("empty", language)))
    entries: list[Json] = []
    notices = [] if diff.failures else [say("singleop.no-refusal", language), *diff.notices]
    for failure in diff.failures:
        try:
            call = _whole_call(failure)
            entry, doubts = _describe(call, language)
            writing.require_sound(entry, language)
        except CannotDescribeError as error:
            file, line = failure.location
            facts = {"op": failure.op_type, "place": f"{file}:{line}"}
            notices.append(
                say("singleop.call-left-out", language, reason=error.why(language), **facts)
            )
            continue
        if entry not in entries:
            entries.append(entry)
            notices += doubts
    return Written(entries, list(dict.fromkeys(notices)), [each.file for each in diff.inputs])


def _whole_call(failure: Failure) -> Op:
    call = failure.call
    if call is None:
        raise CannotDescribeError(
            "call-by-handle" if failure.refusal.by_handle else "call-unlogged"
        )
    tensors = call.tensors.items()
    obstacles = {
        "call-not-static": [where for where, t in tensors if t.has_unknown_dim],
        "call-memtype": [where for where, t in tensors if t.memtype],
        "call-storage-format": [w for w, t in tensors if t.storage_format not in (None, _UNSET)],
    }
    errors = [
        CannotDescribeError(phrase, where=", ".join(places))
        for phrase, places in obstacles.items()
        if places
    ]
    if errors:
        errors[0].others = errors[1:]
        raise errors[0]
    shapes_seen = all(tensor.shape is not None for tensor in call.tensors.values())
    if not (call.all_inputs and call.all_outputs and call.all_attrs and shapes_seen):
        raise CannotDescribeError("call-cut")
    if failure.candidates and not any(difference.certain for difference in failure.differences):
        raise CannotDescribeError("call-looks-matched")
    return call


def _describe(call: Op, language: Language) -> tuple[Json, list[str]]:
    """The entry, and what the user should confirm in it."""
    signature = signature_of(call.type)
    described = [_tensor(where, tensor) for where, tensor in call.tensors.items()]
    inputs, outputs = described[: len(call.inputs)], described[len(call.inputs) :]
    slots = spread_over(signature.inputs, len(inputs)) if signature else None
    if slots and any(slot.dynamic for slot in slots) and len(slots) == len(inputs):
        inputs = list(map(writing.named, slots, inputs))
    attrs, guessed = [], []
    for name, text in call.attrs.items():
        kind, value, declared = _attr(name, text, signature)
        attrs.append((name, kind, value))
        if not declared:
            guessed.append(f"{name} ({kind})")
    doubts = {
        "attr-types-guessed": guessed,
        "floats-rounded": [name for name, kind, _ in attrs if kind.endswith("float")],
        "call-range": [where for where, tensor in call.tensors.items() if tensor.ranges],
        "call-old-log": [where for where, t in call.tensors.items() if t.is_const is None],
    }
    notices = [
        say(f"singleop.{phrase}", language, op=call.type, names=", ".join(names))
        for phrase, names in doubts.items()
        if names
    ]
    return writing.entry(call.type, inputs, outputs, attrs), notices


def _tensor(where: str, tensor: TensorDesc) -> Json:
    if tensor.dtype == tensor.format == _UNSET:
        return dict(ABSENT)
    dtype, layout = _DTYPE_NAMES.get(tensor.dtype), _FORMAT_NAMES.get(tensor.format or 0)
    if dtype is None:
        raise CannotDescribeError("dtype-unwritable", dtype=values.field_texts(tensor)["DataType"])
    if layout is None:
        raise CannotDescribeError("format-unwritable", format=values.field_texts(tensor)["Format"])
    shape = tensor.shape or ()
    if tensor.is_const:
        const = values.const_values(tensor) or []
        if len(const) != prod(shape) or not all(map(isfinite, const)):
            raise CannotDescribeError("call-const-unseen", where=where)
        return writing.tensor(dtype, shape, layout, const)
    if not tensor.ranges:
        return writing.tensor(dtype, shape, layout)
    # A dynamic model ignores the call's ranges, and takes any shape within its own.
    if len(tensor.ranges) != len(shape) or not all(map(in_range, shape, tensor.ranges)):
        raise CannotDescribeError("call-range-unfit", where=where)
    ranges = {"shape_range": [list(bounds) for bounds in tensor.ranges]}
    return writing.tensor(dtype, [-1] * len(shape), layout) | ranges


def _attr(name: str, text: str, signature: Signature | None) -> tuple[str, Any, bool]:
    """Its type, its value, and whether that type is the one that the op declares."""
    if re.fullmatch(r"Unknown type \d+|-?(inf|nan)", text):
        raise CannotDescribeError("attr-unwritable", name=name)
    spec = signature.attrs.get(name) if signature else None
    declared = [spec.type] if spec and spec.type in ATTR_TYPES else []
    for kind in (*declared, *_GUESSES):
        if (value := _read_as(kind, text)) is not None:
            return kind, value, kind in declared
    return "string", text, False


def _read_as(kind: str, text: str) -> Any:
    if kind == "string":
        return text
    if kind == "list_string":
        return (text[1:-1].split(", ") if text[1:-1] else []) if text[:1] == "[" else None
    with suppress(ValueError, RecursionError):
        value = json.loads(text.replace("True", "true").replace("False", "false"))
        whole = not re.search(r"[.e]", text)
        if kind.endswith("float"):
            return value if fits(value, kind) and not re.search("[TF]", text) else None
        if fits(value, kind) and (whole or kind.endswith("bool")):
            return value
    return None
