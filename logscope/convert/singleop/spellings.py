"""The words that atc accepts in a description, and what other spellings stand for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# With the numbers that CANN gives them in logs and om file names.
DTYPES: dict[str, int | None] = {
    "bool": 12, "int8": 2, "uint8": 4, "int16": 6, "uint16": 7, "int32": 3, "uint32": 8,
    "int64": 9, "uint64": 10, "float16": 1, "float32": 0, "double": 11, "complex32": 33,
    "complex64": 16, "complex128": 17, "uint1": 30, "bfloat16": 27, "int4": 29, "hifloat8": 34,
    "hifloat4": None, "float8_e5m2": 35, "float8_e4m3fn": 36,
}  # fmt: skip
FORMATS = {
    "NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4, "NC1C0HWPAD": 5, "NHWC1C0": 6,
    "FSR_NCHW": 7, "FRACTAL_DECONV": 8, "C1HWNC0": 9, "FRACTAL_DECONV_TRANSPOSE": 10,
    "FRACTAL_DECONV_SP_STRIDE_TRANS": 11, "NC1HWC0_C04": 12, "FRACTAL_Z_C04": 13, "CHWN": 14,
    "DECONV_SP_STRIDE8_TRANS": 15, "NC1KHKWHWC0": 17, "BN_WEIGHT": 18, "FILTER_HWCK": 19,
    "HWCN": 16, "LOOKUP_LOOKUPS": 20, "LOOKUP_KEYS": 21, "LOOKUP_VALUE": 22, "LOOKUP_OUTPUT": 23,
    "LOOKUP_HITS": 24, "MD": 26, "FRACTAL_NZ": 29, "NDHWC": 27, "NCDHW": 30, "DHWCN": 31,
    "DHWNC": 36, "NDC1HWC0": 32, "FRACTAL_Z_3D": 33, "FRACTAL_Z_3D_TRANSPOSE": 37, "CN": 34,
    "NC": 35, "FRACTAL_ZN_LSTM": 38, "FRACTAL_Z_G": 39,
}  # fmt: skip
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

_DTYPE_ALIASES = {
    "float": "float32", "fp32": "float32", "f32": "float32",
    "half": "float16", "fp16": "float16", "f16": "float16",
    "float64": "double", "fp64": "double", "bf16": "bfloat16", "boolean": "bool",
}  # fmt: skip
_FORMAT_ALIASES = {"NZ": "FRACTAL_NZ", "5HD": "NC1HWC0"}
_ATTR_TYPE_ALIASES = {
    **{name.replace("_", ""): name for name in ATTR_TYPES},
    "int32": "int", "int64": "int", "integer": "int", "float32": "float", "boolean": "bool",
    "str": "string", "type": "data_type", "dtype": "data_type", "ints": "list_int",
    "floats": "list_float", "strings": "list_string", "liststr": "list_string",
}  # fmt: skip
_LONGEST_NAME = 80


def is_dtype(word: str) -> bool:
    return word.lower() in DTYPES or word.lower() == "float"


def dtype_meant(word: str) -> str | None:
    name = re.sub(r"^(dt_|acl_|torch\.|np\.)", "", word.strip().lower())
    return name if name in DTYPES else _DTYPE_ALIASES.get(name)


def format_meant(word: str) -> str | None:
    name = re.sub(r"^(ACL_)?FORMAT_", "", word.strip().upper())
    return name if name in FORMATS else _FORMAT_ALIASES.get(name)


def attr_type_meant(word: str) -> str | None:
    return _ATTR_TYPE_ALIASES.get(re.sub(r"[\W_]", "", word.lower()))


def closest(word: str, names: Iterable[str], most: int = 1, cutoff: float = 0.8) -> list[str]:
    """The names that `word` could be a slip for, whatever its case."""
    by_lower = {name.lower(): name for name in names}
    near = get_close_matches(word[:_LONGEST_NAME].lower(), by_lower, most, cutoff)
    return [by_lower[name] for name in near]
