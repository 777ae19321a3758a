"""ACL's numbers as people know them."""

import struct

from logscope.parse.descriptors import Dims, Ranges, TensorDesc
from logscope.tensors.dtypes import ACL_DTYPES
from logscope.tensors.formats import FORMAT_NAMES

MEMTYPES = dict(enumerate(("device", "host", "host-compile-independent")))
ATTR_TYPES = {1: "string", 2: "float", 3: "bool", 4: "int", 11: "dtype"}

_STRUCT_CODES = {0: "f", 1: "e", 2: "b", 3: "i", 4: "B", 6: "h", 7: "H", 8: "I", 9: "q", 10: "Q"}
_STRUCT_CODES |= {11: "d", 12: "?"}
_BF16 = 27
_MOST_VALUES = 64


def named(number: int, names: dict[int, str]) -> str:
    return names.get(number, str(number))


def dims_text(dims: Dims) -> str:
    return str(list(dims))


def ranges_text(ranges: Ranges) -> str:
    return str([list(bounds) for bounds in ranges])


def bounds_text(bounds: tuple[int, int]) -> str:
    low, high = max(bounds[0], 0), bounds[1]
    return f"{low}.." if high < 0 else str(low) if low == high else f"{low}..{high}"


def const_values(tensor: TensorDesc) -> list[float] | None:
    """The printed part of a constant, in its own dtype. ACL prints any dtype as 32-bit words."""
    raw = b"".join((word % (1 << 32)).to_bytes(4, "little") for word in tensor.const_data)
    if tensor.dtype == _BF16:
        raw = b"".join(b"\0\0" + raw[at : at + 2] for at in range(0, len(raw), 2))
    code = "f" if tensor.dtype == _BF16 else _STRUCT_CODES.get(tensor.dtype or 0)
    if not code or not raw:
        return None
    return list(struct.unpack_from(f"<{len(raw) // struct.calcsize(code)}{code}", raw))


def const_text(tensor: TensorDesc) -> str | None:
    if not tensor.const_data:
        return None
    values = const_values(tensor)
    if values is None:
        shown = [f"{word % (1 << 32):#010x}" for word in tensor.const_data]
    else:
        digits = 17 if tensor.dtype == 11 else 8
        shown = [f"{v:.{digits}g}" if isinstance(v, float) else str(v) for v in values]
    whole = len(tensor.const_data) == tensor.const_words and len(shown) <= _MOST_VALUES
    return f"[{', '.join(shown[:_MOST_VALUES])}{'' if whole else ', ...'}]"


def field_texts(tensor: TensorDesc) -> dict[str, str | None]:
    """Each field by the name that the log gives it; None where the log does not show it."""
    dtype, form, storage, shape, storage_shape, ranges, memtype, is_const, *_ = tensor
    return {
        "DataType": None if dtype is None else named(dtype, ACL_DTYPES),
        "Format": None if form is None else named(form, FORMAT_NAMES),
        "StorageFormat": None if storage is None else named(storage, FORMAT_NAMES),
        "Shape": None if shape is None else dims_text(shape),
        "StorageShape": None if storage_shape is None else dims_text(storage_shape),
        "shapeRange": None if ranges is None else ranges_text(ranges),
        "memtype": None if memtype is None else named(memtype, MEMTYPES),
        "isConst": None if is_const is None else str(is_const),
        "constValue": const_text(tensor),
    }
