"""JSON objects and arrays that know where they stand, and edits that keep the file's layout."""

import json
from typing import Any, NamedTuple

from logscope.findings import Span
from logscope.singleop.faults import Edit


class Member(NamedTuple):
    key: Span
    value: Span


class Array(list[Any]):
    source: str
    span: Span


class Object(dict[str, Any]):
    source: str
    span: Span
    members: dict[str, Member]

    def at(self, *keys: str) -> Span:
        """The first of these members that is there, or else the opening brace."""
        for key in keys:
            if member := self.members.get(key):
                return member.key[0], member.value[1]
        return self.span[0], self.span[0] + 1


def to_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def text_of(node: Array | Object) -> str:
    return node.source[slice(*node.span)]


def set_member(node: Object, key: str, value: object) -> Edit:
    if key in node:
        return Edit(node.members[key].value, to_text(value))
    return _add_last(node, f"{to_text(key)}: {to_text(value)}")


def rename_member(node: Object, key: str, new_key: str) -> Edit:
    return Edit(node.members[key].key, to_text(new_key))


def append_item(node: Array, value: object) -> Edit:
    return _add_last(node, to_text(value))


def replace_items(node: Array, items: list[str]) -> Edit:
    if not items:
        return Edit(node.span, "[]")
    return Edit(_inside(node), _separator(node).join(items))


def _add_last(node: Array | Object, text: str) -> Edit:
    end = _inside(node)[1]
    return Edit((end, end), _separator(node) + text if node else text)


def _inside(node: Array | Object) -> Span:
    """From the start of the first item to the end of the last."""
    inner = text_of(node)[1:-1]
    start = node.span[1] - 1 - len(inner.lstrip())
    return start, start + len(inner.strip())


def _separator(node: Array | Object) -> str:
    indent = node.source[node.span[0] + 1 : _inside(node)[0]]
    return "," + (indent or " ")
