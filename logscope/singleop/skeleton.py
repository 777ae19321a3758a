"""Write a description of an op from its signature alone."""

from functools import cache
from typing import Any

import tomli

from logscope.errors import UsageError
from logscope.knowledge.signatures import (
    Signature,
    Slot,
    release,
    signature_of,
    spread,
)
from logscope.messages import Language, say
from logscope.places import TABLES
from logscope.singleop import writing
from logscope.singleop.nodes import to_text
from logscope.singleop.review import similar_ops
from logscope.singleop.spellings import ABSENT, ATTR_TYPES
from logscope.singleop.writing import Json, Written
from logscope.tensors.dtypes import ATC_DTYPES

_LIST_LENGTH = 2
_SHAPE = [16, 16]
_LIKED_DTYPES = ("float16", "float32", "int32", "int64", *ATC_DTYPES)
_STAND_INS = {
    "bool": False, "int": 1, "float": 1.0, "string": "", "data_type": "DT_FLOAT",
    "list_bool": [False], "list_int": [1], "list_float": [1.0], "list_string": [""],
    "list_list_int": [[1]],
}  # fmt: skip


def describe_op(op: str, language: Language) -> Written:
    signature = signature_of(op)
    if signature is None:
        message = say("singleop.unknown-op", language, op=op, release=release())
        if similar := similar_ops(op):
            message += say("singleop.similar", language, names=", ".join(similar))
        raise UsageError(message)
    example = _examples().get(op, {})
    dtypes = (_dtype(slot, example, "") for slot in signature.inputs)
    main = next((dtype for dtype in dtypes if "float" in dtype), "")
    inputs = [
        writing.named(slot, None if slot.optional else _tensor(slot, example, main))
        for slot in spread(signature.inputs, _LIST_LENGTH)
    ]
    while inputs and inputs[-1] == ABSENT:
        inputs.pop()
    outputs = [_tensor(slot, example, main) for slot in spread(signature.outputs, _LIST_LENGTH)]
    known = example.get("values", {}) | {signature.counting_attr: _LIST_LENGTH}
    attrs = [
        (name, spec.type, known.get(name, _STAND_INS[spec.type]))
        for name, spec in signature.attrs.items()
        if (spec.required or name in known) and spec.type in ATTR_TYPES
    ]
    stand_ins = [name for name, _, _ in attrs if name not in known]
    notices = _notices(signature, bool(example), stand_ins, language)
    return Written([writing.entry(op, inputs, outputs, attrs)], notices)


@cache
def _examples() -> dict[str, Any]:
    examples = tomli.loads((TABLES / "examples.toml").read_text(encoding="utf-8"))["example"]
    return {op: example for example in examples for op in example["ops"]}


def _dtype(slot: Slot, example: Json, main: str) -> str:
    liked = filter(None, (example.get("dtypes", {}).get(slot.name), main, *_LIKED_DTYPES))
    return next(filter(slot.takes, liked), _LIKED_DTYPES[0])


def _tensor(slot: Slot, example: Json, main: str) -> Json:
    if (values := example.get("values", {}).get(slot.name)) is not None:
        return writing.integers(values, "int32" if slot.takes("int32") else "int64")
    shape = example.get("shapes", {}).get(slot.name, _SHAPE)
    layout = example.get("format", "ND") if len(shape) == 4 else "ND"
    return writing.tensor(_dtype(slot, example, main), shape, layout)


def _notices(
    signature: Signature, worked: bool, stand_ins: list[str], language: Language
) -> list[str]:
    def tell(phrase: str, names: list[str]) -> list[str]:
        return [say(f"singleop.{phrase}", language, names=", ".join(names))] if names else []

    slots = signature.inputs + signature.outputs
    sides = {"inputs": signature.inputs, "outputs": signature.outputs}
    order = {side: ", ".join(map(str, listed)) or "-" for side, listed in sides.items()}
    optional = [
        f"{name} ({spec.type}) = {to_text(spec.default)}"
        for name, spec in signature.attrs.items()
        if not spec.required and spec.type in ATTR_TYPES and name != signature.counting_attr
    ]
    unwritable = [
        *(
            slot.name
            for slot in slots
            if not slot.optional and not any(map(slot.takes, ATC_DTYPES))
        ),
        *(
            n
            for n, spec in signature.attrs.items()
            if spec.required and spec.type not in ATTR_TYPES
        ),
        *([say("singleop.subgraphs", language)] if signature.has_subgraphs else []),
    ]
    return [
        say("singleop.signature", language, op=signature.op, release=release(), **order),
        *tell("optional-attrs", optional),
        say("singleop.example-shapes" if worked else "singleop.stand-in-shapes", language),
        *tell("stand-in-attrs", stand_ins),
        *tell("unwritable", unwritable),
    ]
