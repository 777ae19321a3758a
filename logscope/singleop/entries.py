"""Read a description's entries, with the faults that need no knowledge of the op."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from logscope.findings import Span
from logscope.singleop import spellings
from logscope.singleop.faults import Fault, fault
from logscope.singleop.fields import Fields, bracket
from logscope.singleop.nodes import Object
from logscope.singleop.tensors import TensorEntry, read_tensor
from logscope.tensors.dtypes import atc_dtype

LONGEST_FILE_NAME = 128

_KEYS = ("op", "name", "input_desc", "output_desc", "attr", "compile_flag")
_FILE_NAME = re.compile(r"(?!\.\.?$)[A-Za-z0-9._-]+")
# The values of a `data_type` attr, beyond the dtypes that a tensor may have.
_OTHER_DATA_TYPES = re.compile(
    r"DT_(UNDEFINED|STRING(_REF)?|RESOURCE|VARIANT|QU?INT\d+|U?INT2|DUAL\w*|FLOAT\d_E\dM\d)"
)


@dataclass
class Attr:
    node: Object
    name: str
    type: str | None
    value: Any  # None if it could not be read


@dataclass
class Entry:
    """A list is None if it could not be read."""

    node: Object
    op: str
    name: str
    inputs: list[TensorEntry] | None
    outputs: list[TensorEntry] | None
    attrs: dict[str, Attr] | None

    def value_of(self, attr: str, default: Any = None) -> Any:
        return self.attrs[attr].value if self.attrs and attr in self.attrs else default


def read_entries(top: Any, span: Span, faults: list[Fault]) -> list[Entry]:
    opening = (span[0], span[0] + 1)
    if isinstance(top, Object) and "op" in top:
        faults.append(fault("not-an-array", opening, bracket(span)))
        top = [top]
    elif isinstance(top, Object) and all(isinstance(item, Object) for item in top.values()):
        top = list(top.values())  # atc walks an object's values as it does an array's
    if not isinstance(top, list) or not any(isinstance(item, Object) for item in top or [Object()]):
        faults.append(fault("not-a-description", opening))
        return []
    entries = []
    for index, item in enumerate(top):
        if not isinstance(item, Object):
            faults.append(fault("op-missing", getattr(item, "span", opening), where=f"[{index}]"))
        elif entry := _read_entry(item, f"[{index}]", faults):
            entries.append(entry)
    if not entries:
        faults.append(fault("nothing-to-build", opening))
    _check_file_names(entries, faults)
    return entries


def _read_entry(node: Object, where: str, faults: list[Fault]) -> Entry | None:
    fields = Fields(node, where, _KEYS, faults)
    op, name = fields.get("op", "string"), fields.get("name", "string")
    inputs, outputs = _tensors(fields, "input_desc"), _tensors(fields, "output_desc")
    attrs = _attrs(fields)
    if fields.get("compile_flag", "int") == 1:
        if op:
            fields.note("entry-skipped", "compile_flag", op_type=op)
        return None
    if node.get("op", "") == "":
        fields.note("op-missing", "op")
    _number_groups(inputs or [], faults)
    return Entry(node, op or "", name or "", inputs, outputs, attrs)


def _objects(fields: Fields, key: str) -> list[Object] | None:
    return fields.get(key, "list_object") if key in fields.node else []


def _tensors(fields: Fields, key: str) -> list[TensorEntry] | None:
    if (nodes := _objects(fields, key)) is None:
        return None
    return [
        read_tensor(node, f"{key}[{index}]", key == "input_desc", fields.faults)
        for index, node in enumerate(nodes)
    ]


def _number_groups(inputs: list[TensorEntry], faults: list[Fault]) -> None:
    seen: Counter[str] = Counter()
    for tensor in inputs:
        if tensor.group:
            name = f"{tensor.group}{seen[tensor.group]}"
            seen[tensor.group] += 1
            if tensor.name not in ("", name):
                span = tensor.node.at("name")
                faults.append(fault("name-overwritten", span, where=tensor.where, name=name))
            tensor.name = name


def _attrs(entry: Fields) -> dict[str, Attr] | None:
    if (nodes := _objects(entry, "attr")) is None:
        return None
    attrs: dict[str, Attr] = {}
    for index, node in enumerate(nodes):
        fields = Fields(node, f"attr[{index}]", ("name", "type", "value"), entry.faults)
        name, kind = fields.require("name", "string"), fields.require("type", "string")
        if kind is not None and kind not in spellings.ATTR_TYPES:
            found, kind = kind, spellings.attr_type_meant(kind)
            edits = fields.respell("type", kind)
            fields.note("attr-type-unknown", "type", edits, found=found, meant=kind)
        value = fields.require("value", kind or "") if kind or "value" not in node else None
        if kind == "data_type" and isinstance(value, str):
            _check_data_type(fields, value)
        if name == "":
            fields.note("attr-name-empty", "name")
        elif name in attrs:
            fields.note("attr-repeated", "name", attr=name)
        if name:
            attrs[name] = Attr(node, name, kind, value)
    return attrs


def _check_data_type(fields: Fields, word: str) -> None:
    dtype = atc_dtype(word)
    meant = dtype and {"float32": "DT_FLOAT"}.get(dtype, f"DT_{dtype.upper()}")
    if word not in (meant, "DT_FLOAT32", "DT_BF16") and not _OTHER_DATA_TYPES.fullmatch(word):
        fields.note(
            "data-type-value", "value", fields.respell("value", meant), found=word, meant=meant
        )


def _check_file_names(entries: list[Entry], faults: list[Fault]) -> None:
    taken = set()
    for entry in entries:
        name, span = entry.name[:LONGEST_FILE_NAME], entry.node.at("name")
        if name and not _FILE_NAME.fullmatch(name):
            faults.append(fault("file-name-unused", span, name=entry.name))
        elif name and name in taken:
            faults.append(fault("file-name-repeated", span, name=name))
        taken.add(name)
