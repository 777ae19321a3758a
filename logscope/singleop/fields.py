"""Read an object's members as atc does, noting what it refuses and what it passes over."""

import json
from contextlib import suppress
from math import isfinite
from typing import Any

from logscope.findings import Span
from logscope.singleop.faults import Edit, Fault, Phrase, fault
from logscope.singleop.nodes import Object, rename_member, set_member, to_text
from logscope.singleop.spellings import closest

_KEY_ALIASES = {
    "op_type": "op", "optype": "op", "op_name": "name", "attributes": "attr",
    "input": "input_desc", "inputs": "input_desc", "output": "output_desc",
    "outputs": "output_desc", "dtype": "type", "data_type": "type", "datatype": "type",
    "dims": "shape", "range": "shape_range", "layout": "format",
}  # fmt: skip
# atc's JSON library turns any number into an integer, and `true` into a float.
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int, float),
    "float": (int, float, bool),
    "string": (str,),
    "data_type": (str, int, float),
    "object": (Object,),
}


def fits(value: Any, kind: str) -> bool:
    """Whether atc can read the value as this kind, which is spelt like an attr type."""
    if kind in ("list_int", "list_float") and _all_integers(value):
        return True
    if kind.startswith("list_"):
        return isinstance(value, list) and all(fits(item, kind[5:]) for item in value)
    return type(value) in _PYTHON_TYPES[kind] and (type(value) is not float or isfinite(value))


class Fields:
    def __init__(
        self, node: Object, where: str, keys: tuple[str, ...], faults: list[Fault]
    ) -> None:
        self.node = node
        self.where = where
        self.faults = faults
        self._misspelt: dict[str, str] = {}
        unused = [key for key in keys if key not in node]
        for key in node:
            if key not in keys:
                self._note_unknown(key, unused)

    def note(self, kind: str, key: str, edits: list[Edit] | None = None, /, **facts: Any) -> None:
        span = self.node.at(key)
        self.faults.append(fault(kind, span, edits or [], where=self.where, key=key, **facts))

    def respell(self, key: str, value: object) -> list[Edit]:
        return [] if value is None else [set_member(self.node, key, value)]

    def require(self, key: str, kind: str) -> Any:
        if key not in self.node:
            found = self._misspelt.get(key)
            span = self.node.at(found or key)
            self.faults.append(fault("key-missing", span, where=self.where, key=key, found=found))
        return self.get(key, kind)

    def get(self, key: str, kind: str) -> Any:
        """The value, or what it plainly stands for, or None."""
        if key not in self.node:
            return None
        value = self.node[key]
        if not fits(value, kind):
            return self._note_wrong_kind(key, kind)
        if kind.endswith("int") and (whole := _truncated(value)) != value:
            self.note("number-truncated", key, whole=to_text(whole))
        return _truncated(value) if kind.endswith("int") else value

    def _note_unknown(self, key: str, unused: list[str]) -> None:
        alias = _KEY_ALIASES.get(key.lower())
        meant = alias if alias in unused else next(iter(closest(key, unused)), None)
        if meant:
            unused.remove(meant)
            self._misspelt[meant] = key
        # JSON has no comments, so people switch a key off with a mark such as `_` or `//`.
        edits = [rename_member(self.node, key, meant)] if meant and key.strip()[0].isalpha() else []
        self.note("key-unknown", key, edits, meant=meant)

    def _note_wrong_kind(self, key: str, kind: str) -> Any:
        value = self.node[key]
        start, end = span = self.node.members[key].value
        meant, edits = None, []
        if kind == "list_object" and isinstance(value, Object):
            meant, edits = [value], bracket(span)
        elif fits(plain := _unquoted(value, kind), kind):
            meant, edits = plain, self.respell(key, plain)
        found = " ".join(self.node.source[start : min(end, start + 200)].split())
        self.note("value-wrong-kind", key, edits, kind=Phrase(f"kind-{kind}"), found=found)
        return _truncated(meant) if kind.endswith("int") else meant


def bracket(span: Span) -> list[Edit]:
    return [Edit((span[0], span[0]), "["), Edit((span[1], span[1]), "]")]


def _all_integers(value: Any) -> bool:
    """A constant can hold millions."""
    return isinstance(value, list) and set(map(type, value)) == {int}


def _truncated(value: Any) -> Any:
    if _all_integers(value):
        return list(value)
    if isinstance(value, list):
        return [_truncated(item) for item in value]
    return int(value) if isinstance(value, float) else value


def _unquoted(value: Any, kind: str) -> Any:
    """What a number or a truth value in quotes, or 0 or 1 for a truth value, stands for."""
    if isinstance(value, list):
        return [_unquoted(item, kind) for item in value]
    if isinstance(value, str) and not kind.endswith(("string", "object")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value.lower())
    return bool(value) if kind.endswith("bool") and value in (0, 1) else value
