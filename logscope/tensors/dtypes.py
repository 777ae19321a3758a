"""CANN's dtypes: their numbers, and their names in ACL, in atc and elsewhere."""

import re

_ACL_NAMES = (
    "UNDEFINED FLOAT FLOAT16 INT8 INT32 UINT8 - INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL STRING"
    " DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE"
    " STRING_REF DUAL VARIANT BF16 - INT4 UINT1 INT2 UINT2 COMPLEX32 HIFLOAT8 FLOAT8_E5M2"
    " FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2 FLOAT6_E2M3 FLOAT4_E2M1 FLOAT4_E1M2"
)
ACL_DTYPES = {number: name for number, name in enumerate(_ACL_NAMES.split(), -1) if name != "-"}

_ALIASES = {
    "float": "float32", "fp32": "float32", "f32": "float32",
    "half": "float16", "fp16": "float16", "f16": "float16",
    "float64": "double", "fp64": "double", "bf16": "bfloat16", "boolean": "bool",
    "float8e5m2": "float8_e5m2", "float8e4m3fn": "float8_e4m3fn",
}  # fmt: skip
_ATC_NAMES = (
    "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 double complex32"
    " complex64 complex128 uint1 bfloat16 int4 hifloat8 hifloat4 float8_e5m2 float8_e4m3fn"
)


def canonical(word: str) -> str:
    """atc's spelling of a dtype, from ACL's, ONNX's, torch's or NumPy's."""
    name = re.sub(r"^(dt_|acl_|torch\.|np\.)", "", word.strip().lower())
    return _ALIASES.get(name, name)


def numpy_name(word: str) -> str:
    """The spelling that findings about a model use."""
    return "float64" if (name := canonical(word)) == "double" else name


_NUMBERS = {canonical(name): number for number, name in ACL_DTYPES.items()}
# The dtypes that a single-op description may name.
ATC_DTYPES = {name: _NUMBERS.get(name) for name in _ATC_NAMES.split()}


def atc_dtype(word: str) -> str | None:
    return name if (name := canonical(word)) in ATC_DTYPES else None
