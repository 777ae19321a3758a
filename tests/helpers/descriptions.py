"""Descriptions for the single-op tests. All are written here; none was run through atc."""

import json

from logscope.singleop.checking import check_source
from logscope.singleop.mending import mend
from logscope.singleop.source import Source

ABSENT = {"format": "RESERVED", "shape": [], "type": "UNDEFINED"}


def tensor(*shape, **keys):
    return {"format": "ND", "shape": list(shape), "type": "float16"} | keys


def const(value, *shape, **keys):
    return tensor(*shape, type="int32", is_const=True, const_value=value) | keys


def attr(name, kind, value):
    return {"name": name, "type": kind, "value": value}


def entry(op, inputs, outputs, *attrs, **keys):
    listed = {"attr": list(attrs)} if attrs else {}
    return {"op": op, "input_desc": inputs, "output_desc": outputs, **listed, **keys}


def relu(*attrs, **keys):
    """A sound entry, but for what is given: `keys` go to its input."""
    return entry("Relu", [tensor(4) | keys], [tensor(4)], *attrs)


def text_of(description):
    if isinstance(description, str):
        return description
    return json.dumps([description] if isinstance(description, dict) else description, indent=2)


def source_of(description):
    text = text_of(description)
    return Source("op.json", len(text), text, [])


def check(description, language="en"):
    return check_source(source_of(description), language)


def mended(description):
    return mend(source_of(description), "en")[0]


def ids(report):
    return [finding.id.removeprefix("singleop-") for finding in report.findings]


def save(folder, description, name="op.json"):
    (folder / name).write_text(text_of(description), encoding="utf-8")
    return str(folder / name)


# Reconstructed from the mistakes in a forum question, with other shapes.
BROKEN_CONCAT = entry(
    "Concat",
    [
        tensor(2, 8, 20, 20, name="x", format="NCHW"),
        tensor(2, 8, 20, 20, name="x", format="NCHW"),
        const(1, name="concat_dim"),
    ],
    [tensor(2, 16, 20, 20, format="NCHW")],
    attr("N", "int", 1),
    name="join",
)
BROKEN_RESHAPE = entry(
    "Reshape",
    [tensor(1, 30, 20, 20, format="NCHW"), const([1, 3, 10, 20, 20], 5)],
    [tensor(1, 3, 10, 20, 20, format="NC1HWC0")],
    attr("axis", "int", 1),
    attr("num_axes", "int", 1),
)
