"""The key strings that older ACL releases print when a lookup fails: `2~9_2_2_-2_false_0|...`."""

import re

from logscope.parse.descriptors import TensorDesc

_TENSOR = re.compile(r"(-?\d{1,9})_(-?\d{1,9})_((?:-?\d{1,19}_)*)(true|false)_(\d)\|")
_HIGHEST_FORMAT = 54

Readings = list[TensorDesc]


def parse_key(key: str) -> list[Readings] | None:
    """Each tensor's possible readings: its third number is a storage format or its first dim."""
    count, _, rest = key.partition("~")
    tensors = [_readings(*fields) for fields in _TENSOR.findall(rest)]
    return tensors if count == str(len(tensors)) else None


def _readings(dtype: str, form: str, numbers: str, const: str, memtype: str) -> Readings:
    dims = tuple(map(int, numbers.split("_")[:-1]))
    known = TensorDesc(int(dtype), int(form), memtype=int(memtype), is_const=int(const == "true"))
    readings = [known._replace(storage_format=-1, shape=dims)]
    if dims and 0 <= dims[0] <= _HIGHEST_FORMAT:
        readings.append(known._replace(storage_format=dims[0], shape=dims[1:]))
    return readings


def common_reading(readings: Readings) -> TensorDesc:
    """The fields that all readings agree on.

    A negative dim comes from a model, not from the call.
    """
    first = readings[0]
    if len(readings) > 1:
        return first._replace(storage_format=None, shape=None)
    return first._replace(shape=None) if first.has_unknown_dim else first


def describes(key: list[Readings], tensors: tuple[TensorDesc, ...]) -> bool:
    """Whether the key has these tensors' dtypes, formats and shapes."""
    return len(key) == len(tensors) and all(
        any(reading[:4] == tensor[:4] for reading in readings)
        for readings, tensor in zip(key, tensors, strict=True)
    )
