"""Parse ACL's text for an op model or an op call. A field lost to truncation is None."""

import re
from functools import lru_cache
from typing import NamedTuple

from logscope.parse.attrs import parse_attrs

Dims = tuple[int, ...]
Ranges = tuple[tuple[int, int], ...]


class TensorDesc(NamedTuple):
    dtype: int | None = None
    format: int | None = None
    storage_format: int | None = None
    shape: Dims | None = None
    storage_shape: Dims | None = None
    ranges: Ranges | None = None
    memtype: int | None = None
    is_const: int | None = None
    const_words: int | None = None  # how many 32-bit words the constant has
    const_data: Dims = ()  # the words of the constant that were printed

    @property
    def has_unknown_dim(self) -> bool:
        return min(self.shape or (0,)) < 0


class Op(NamedTuple):
    type: str
    inputs: tuple[TensorDesc, ...]
    outputs: tuple[TensorDesc, ...]
    attrs: dict[str, str]
    attr_text: str
    all_inputs: bool
    all_outputs: bool
    all_attrs: bool  # if not, the last value in `attrs` is only a beginning
    fuzz: int | None = None
    pasted: bool = False  # pasted text gains and loses spaces, so those in its attrs prove nothing

    @property
    def tensors(self) -> dict[str, TensorDesc]:
        sides = (("input", self.inputs), ("output", self.outputs))
        return {f"{side}[{n}]": t for side, tensors in sides for n, t in enumerate(tensors)}


# Pastes gain and lose spaces, so a tensor is read with none.
_NUMBER = r"-?\d{1,20}"
_LIST = r"\[[-\d,]*\]"
_FIELDS = (
    rf"\[TensorDesc\]DataType=({_NUMBER}),",
    rf"Format=({_NUMBER}),",
    rf"StorageFormat=({_NUMBER}),",
    rf"Shape=({_LIST})",
    rf",StorageShape=({_LIST})",
    # Wiki markup eats the double brackets of a single range.
    rf",shapeRange=(\[\]|\[{_LIST}(?:,{_LIST})*\]|{_NUMBER},{_NUMBER})",
    r",memtype=(\d)",
    r",isConst=(\d)",
    r",isConst=true,ConstLen=(\d{1,20}),",
    rf"Constdata=((?:{_NUMBER},)*)",
)
_TENSOR = "".join(f"(?:{field}" for field in _FIELDS) + ")?" * len(_FIELDS)
_TYPE = re.compile(r"OpType:\s*([^\s,]+)\s*,")
_LABEL = re.compile(r"(In|Out)putDesc\[(\d{1,6})\]:")
_ATTRS = re.compile(r"Attr: ?\{")
_FUZZ = ", isStaticModelWithFuzzCompile: "
_END = re.compile(rf'\}}\s*(?:{_FUZZ}(\d))?\s*"?\s*$')
_BEGUN_FUZZ = re.compile(r"\}(?:, i\w*:? ?)$")
_LAST_TENSOR = re.compile(r'(?:isConst = \d|Const data = [-\d,]*)\s*$|\]\s*"\s*$')


def op_type_of(text: str) -> str:
    found = _TYPE.search(text)
    return found[1] if found else ""


def parse_op(text: str, cut: bool | None = False) -> Op | None:
    """`cut` says whether the record was truncated; it is None for a paste with no header."""
    if not (head := _TYPE.search(text)):
        return None
    opening = _ATTRS.search(text, head.end())
    sides, in_order = _tensors(text[head.end() : opening.start() if opening else None])
    attr_text, fuzz = "", None
    if opening:
        attr_text, whole, fuzz = _attr_text(text[opening.end() :], bool(cut))
    else:  # a call with null attrs has no `Attr:`, but neither has a truncated one
        whole = cut is False and "[OpModelDef]" not in text and bool(_LAST_TENSOR.search(text))
    past_tensors = in_order and (whole or bool(opening))
    return Op(
        type=head[1],
        inputs=tuple(sides["In"]),
        outputs=tuple(sides["Out"]),
        attrs=parse_attrs(attr_text, whole),
        attr_text=attr_text,
        all_inputs=past_tensors or (in_order and bool(sides["Out"])),
        all_outputs=past_tensors,
        all_attrs=whole,
        fuzz=fuzz,
        pasted=cut is None,
    )


def is_closed(text: str) -> bool:
    """Whether nothing more of the descriptor can follow."""
    opening = _ATTRS.search(text)
    return bool(opening and _END.search(text, opening.end()))


def _tensors(text: str) -> tuple[dict[str, list[TensorDesc]], bool]:
    sides: dict[str, list[TensorDesc]] = {"In": [], "Out": []}
    parts = _LABEL.split(text)
    for side, index, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if int(index) != len(sides[side]):  # lines were left out of a paste
            return sides, False
        sides[side].append(_tensor(body))
    return sides, True


def _attr_text(rest: str, cut: bool) -> tuple[str, bool, int | None]:
    if begun := _BEGUN_FUZZ.search(rest):
        return rest[: begun.start()], _FUZZ.startswith(begun[0][1:]) and len(begun[0]) > 8, None
    if not (end := _END.search(rest)):
        return rest, False, None
    body, fuzz = rest[: end.start()], int(end[1]) if end[1] else None
    # A string can hold a brace too, so at a cut only the field after the attrs proves their end.
    whole = fuzz is not None or not body or (not cut and body.count("{") <= body.count("}"))
    return body, whole, fuzz


@lru_cache(maxsize=4096)
def _tensor(text: str) -> TensorDesc:
    found = re.compile(_TENSOR).match("".join(text.split()))
    assert found  # every field is optional
    dtype, form, storage, shape, storage_shape, ranges, memtype, const, words, data = found.groups()
    bounds = _numbers(ranges)
    return TensorDesc(
        dtype=_number(dtype),
        format=_number(form),
        storage_format=_number(storage),
        shape=_numbers(shape),
        storage_shape=_numbers(storage_shape),
        ranges=None if bounds is None else tuple(zip(bounds[::2], bounds[1::2], strict=False)),
        memtype=_number(memtype),
        is_const=_number(const),
        const_words=_number(words),
        const_data=_numbers(data) or (),
    )


def _number(text: str | None) -> int | None:
    return None if text is None else int(text)


def _numbers(text: str | None) -> Dims | None:
    return None if text is None else tuple(map(int, re.findall(_NUMBER, text)))
