"""The words that atc accepts in a description, and what other spellings stand for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from logscope.tensors.dtypes import ATC_DTYPES
from logscope.tensors.formats import ATC_FORMATS

# Formats of CANN's that a description cannot give a tensor.
OTHER_FORMATS = (
    "RESERVED", "C1HWNCOC0", "FRACTAL_ZZ", "ALL", "NULL", "ND_RNN_BIAS", "FRACTAL_ZN_RNN", "NYUV",
    "NYUV_A", "NCL", "FRACTAL_Z_WINO", "C1HWC0",
)  # fmt: skip
ATTR_TYPES = (
    "bool", "int", "float", "string", "data_type",
    "list_bool", "list_int", "list_float", "list_string", "list_list_int",
)  # fmt: skip
INTEGER_RANGES = {
    **{f"int{bits}": range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": range(2**bits) for bits in (8, 16, 32, 64)},
}
LARGEST_FLOATS = {"float16": 65504.0, "float32": 3.4028235e38, "double": float("inf")}
CONST_DTYPES = (*INTEGER_RANGES, *LARGEST_FLOATS)
ABSENT = {"format": "RESERVED", "shape": [], "type": "UNDEFINED"}

_FORMAT_ALIASES = {"NZ": "FRACTAL_NZ", "5HD": "NC1HWC0"}
_ATTR_TYPE_ALIASES = {
    **{name.replace("_", ""): name for name in ATTR_TYPES},
    "int32": "int", "int64": "int", "integer": "int", "float32": "float", "boolean": "bool",
    "str": "string", "type": "data_type", "dtype": "data_type", "ints": "list_int",
    "floats": "list_float", "strings": "list_string", "liststr": "list_string",
}  # fmt: skip
_LONGEST_NAME = 80


def is_dtype(word: str) -> bool:
    return word.lower() in ATC_DTYPES or word.lower() == "float"


def format_meant(word: str) -> str | None:
    name = re.sub(r"^(ACL_)?FORMAT_", "", word.strip().upper())
    return name if name in ATC_FORMATS else _FORMAT_ALIASES.get(name)


def attr_type_meant(word: str) -> str | None:
    return _ATTR_TYPE_ALIASES.get(re.sub(r"[\W_]", "", word.lower()))


def closest(word: str, names: Iterable[str], most: int = 1, cutoff: float = 0.8) -> list[str]:
    """The names that `word` could be a slip for, whatever its case."""
    by_lower = {name.lower(): name for name in names}
    near = get_close_matches(word[:_LONGEST_NAME].lower(), by_lower, most, cutoff)
    return [by_lower[name] for name in near]
