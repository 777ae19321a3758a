"""Check an entry's attributes against the op's signature."""

from collections import Counter
from collections.abc import Iterator

from logscope.knowledge.signatures import Signature
from logscope.singleop.binding import Binding
from logscope.singleop.entries import Attr, Entry
from logscope.singleop.faults import Fault, fault
from logscope.singleop.fields import fits
from logscope.singleop.nodes import Array, append_item, set_member
from logscope.singleop.spellings import ATTR_TYPES, closest


def check_attrs(
    entry: Entry, attrs: dict[str, Attr], signature: Signature, lists: Binding | None
) -> Iterator[Fault]:
    """`lists` binds the side whose tensor list an attr such as N counts."""
    unset = [name for name in signature.attrs if name not in attrs]
    misspelt: dict[str, Attr] = {}
    for attr in attrs.values():
        if attr.name in signature.attrs:
            yield from _check_type(attr, signature.attrs[attr.name].type)
            continue
        near = closest(attr.name, unset, 2)
        meant = near[0] if near else None
        same_word = meant and meant.lower() == attr.name.lower()
        sure = same_word or len(near) == 1
        if meant and sure and signature.attrs[meant].required and meant not in misspelt:
            misspelt[meant] = attr
            continue
        yield fault(
            "attr-unknown",
            attr.node.at("name"),
            [set_member(attr.node, "name", meant)] if same_word else [],
            attr=attr.name,
            meant=meant,
            attrs=", ".join(signature.attrs) or None,
        )

    counting = signature.counting_attr
    members = Counter(slot.name for slot, _ in (lists.pairs if lists else ()) if slot.dynamic)
    lengths = set(members.values())
    length = lengths.pop() if len(lengths) == 1 else None
    if counting and length:
        yield from _check_count(entry, attrs.get(counting), signature, counting, length)
    for name in unset:
        spec = signature.attrs[name]
        if spec.required and not (name == counting and length):
            slip = misspelt.get(name)
            yield fault(
                "attr-missing" if spec.type in ATTR_TYPES else "attr-unwritable",
                slip.node.at("name") if slip else entry.node.at("attr", "op"),
                [set_member(slip.node, "name", name)] if slip else [],
                attr=name,
                type=spec.type,
                found=slip.name if slip else None,
            )


def _check_type(attr: Attr, needed: str) -> Iterator[Fault]:
    if attr.type in (None, needed):
        return
    facts = {"attr": attr.name, "given": attr.type, "type": needed}
    # A dtype is stored as its number, and releases differ in which of the two they declare.
    if needed not in ATTR_TYPES or {attr.type, needed} == {"int", "data_type"}:
        yield fault("attr-type-doubtful", attr.node.at("type"), **facts)
        return
    values = attr.value if isinstance(attr.value, list) else [attr.value]
    loses = needed.endswith("int") and any(type(v) is float and v != int(v) for v in values)
    keeps_value = fits(attr.value, needed) and not loses and needed != "data_type"
    edits = [set_member(attr.node, "type", needed)] if keeps_value else []
    yield fault("attr-type", attr.node.at("type"), edits, **facts)


def _check_count(
    entry: Entry, attr: Attr | None, signature: Signature, name: str, length: int
) -> Iterator[Fault]:
    if attr:
        if attr.type == "int" and attr.value not in (None, length):
            edits = [set_member(attr.node, "value", length)]
            span = attr.node.at("value")
            yield fault("count-wrong", span, edits, attr=name, given=attr.value, length=length)
    elif signature.attrs[name].default != length:
        new = {"name": name, "type": "int", "value": length}
        others = entry.node.get("attr")
        if isinstance(others, Array):
            edit = append_item(others, new)
        else:
            edit = set_member(entry.node, "attr", [new])
        yield fault("count-missing", entry.node.at("attr", "op"), [edit], attr=name, length=length)
