"""What can still differ when a refused call and a model are printed alike."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from logscope.opmatch.compare import HOST, Mismatch
from logscope.opmatch.entries import Entry
from logscope.opmatch.maps import Model
from logscope.opmatch.values import ATTR_TYPES
from logscope.parse.descriptors import Op

_TYPES = re.compile(r"lhs type = (\d{1,5}), rhs type = (\d{1,5})")
_VALUE_RANGE = re.compile(r"the (input|output) \[(\d+)\] needs to check value")
_INTEGER = re.compile(r"-?\d+")
_NUMERIC = re.compile(r"[-+.\de\[\], ]*\d[\]]*")


class Suspicion(NamedTuple):
    phrase: str  # says what is unseen
    suspects: list[Mismatch]
    values: dict[str, str]


def suspicions(model: Model, call: Op, hints: list[Entry]) -> Iterator[Suspicion]:
    """The fields that may differ unseen: the one that a hint names, else all, likeliest first."""
    hinted = "\n".join(hint.text for hint in hints)
    attrs = {name: value for name, value in call.attrs.items() if name in model.op.attrs}
    if model.dynamic and (checked := _VALUE_RANGE.findall(hinted)):
        places = dict.fromkeys(f"{side}[{index}]" for side, index in checked)
        yield _about("value-range", "constValue", list(places))
        return
    if types := _TYPES.search(hinted):
        called, loaded = (_type_name(int(number)) for number in types.groups())
        # The line is printed only for values that hash alike: whole numbers, or lists of one.
        alike = [name for name, value in attrs.items() if _INTEGER.fullmatch(value.strip("[]"))]
        suspicion = _about("attr-types-logged", "attr", [f"attr[{name}]" for name in alike])
        yield suspicion._replace(values={"called": called, "loaded": loaded})
        return
    hosts, unprinted, bounded = [], [], []
    called_tensors = call.tensors
    for where, tensor in model.op.tensors.items():
        if not (given := called_tensors.get(where)):
            continue
        if tensor.is_const and given.is_const == 0 and given.memtype == HOST:
            hosts.append(where)
        elif tensor.is_const and not (given.const_words == len(given.const_data) > 0):
            unprinted.append(where)
        elif model.dynamic and tensor.memtype and not tensor.is_const:
            bounded.append(where)
    fractions = [f"attr[{n}]" for n, v in attrs.items() if _NUMERIC.fullmatch(v) and "." in v]
    numbers = [f"attr[{n}]" for n, v in attrs.items() if _NUMERIC.fullmatch(v) and "." not in v]
    found = (
        _about("host-value", "constValue", hosts),
        _about("const-unprinted", "constValue", unprinted),
        _about("value-range", "constValue", bounded),
        _about("float-digits", "attr", fractions),
        _about("attr-types", "attr", numbers),
    )
    yield from (suspicion for suspicion in found if suspicion.suspects)


def _about(phrase: str, field: str, places: list[str]) -> Suspicion:
    suspects = [Mismatch(where, field, False, phrase) for where in places]
    return Suspicion(phrase, suspects, {"places": ", ".join(places)})


def _type_name(number: int) -> str:
    name = ATTR_TYPES.get(number % 1000, str(number))
    return f"list_{name}" if number > 1000 else name
