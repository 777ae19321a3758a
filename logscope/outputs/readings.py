"""The ways in which a file can be read as an expected tensor. Only the values can choose."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logscope.outputs.files import Saved
from logscope.outputs.record import Fault
from logscope.outputs.values import Values

# What atc's --output_type can ask for, the likeliest first.
DTYPES = (
    "float32", "float16", "int32", "int64", "uint8", "int8", "float64",
    "int16", "uint16", "uint32", "uint64", "bool",
)  # fmt: skip
_OUTPUT_TYPES = {"float32": "FP32", "float16": "FP16"} | {
    name: name.upper() for name in DTYPES if "int" in name
}


class Expected(NamedTuple):
    name: str
    values: Values
    position: int | None = None  # among the model's outputs, if that is known
    batched: bool = False  # its first axis is taken to be the batch
    typed: bool = True  # False for text, which has no dtype


class Reading(NamedTuple):
    values: Values  # in the expected shape
    whole: Values  # all of the file, in the same dtype
    other_dtype: bool  # not the dtype that the file or the reference states

    @property
    def is_plain(self) -> bool:
        return not self.other_dtype and self.whole.size == self.values.size


def plain_values(expected: Expected, actual: Saved) -> Values:
    """The file as a program that trusted the reference would read it."""
    if actual.kind != "raw":
        return actual.values
    dtype, stated = expected.values.dtype.name, actual.stated_dtype
    fits = actual.values.nbytes == expected.values.nbytes and expected.typed
    # A stated float16 is meant for the scores, and not for the labels beside them.
    if stated and not (fits and ("float" in stated) != ("float" in dtype)):
        dtype = stated
    elif dtype == "float64" and not fits:  # NumPy makes float64 unasked
        dtype = "float32"
    return actual.values.reinterpreted("uint8" if dtype == "bool" else dtype)


def readings(expected: Expected, actual: Saved) -> Iterator[Reading]:
    """Those of the right size first, and then those that leave some of the file over."""
    wanted, plain = expected.values, plain_values(expected, actual)
    if plain.size == wanted.size and plain.nbytes == actual.values.nbytes:
        yield Reading(plain.reshaped(wanted.shape), plain, False)
    names = [] if actual.kind == "txt" else [n for n in DTYPES[:-1] if n != plain.dtype.name]
    unexpected = expected.typed or actual.kind != "raw"
    for name in names:
        if wanted.size and np.dtype(name).itemsize * wanted.size == actual.values.nbytes:
            other = actual.values.reinterpreted(name)
            yield Reading(other.reshaped(wanted.shape), other, unexpected)
    if not wanted.size:
        return
    if plain.size > wanted.size:
        yield Reading(_without_padding(plain, wanted), plain, False)
    if actual.kind == "raw" and "float16" in names and wanted.dtype.kind == "f":
        halves = actual.values.reinterpreted("float16")
        if halves.size > wanted.size:
            yield Reading(_without_padding(halves, wanted), halves, unexpected)


def _without_padding(longer: Values, wanted: Values) -> Values:
    same_rank = len(longer.shape) == len(wanted.shape)
    if same_rank and all(map(int.__ge__, longer.shape, wanted.shape)):
        return longer.cropped(wanted.shape)
    return longer.start(wanted.size).reshaped(wanted.shape)


def faults_of(reading: Reading, expected: Expected, actual: Saved) -> list[Fault]:
    """The faults that this reading implies: another dtype, or extra values."""
    faults, wanted, whole = [], expected.values, reading.whole
    if reading.other_dtype:
        taken_for = plain_values(expected, actual)
        facts = {"dtype": whole.dtype.name, "taken_for": taken_for.dtype.name}
        if actual.kind == "raw":
            facts["raw_dtype"] = whole.dtype.name
            if option := _OUTPUT_TYPES.get(wanted.dtype.name):
                facts["output_type"] = option
        faults.append(Fault("dtype", facts))
    if whole.size > wanted.size:
        zeros = np.isclose(whole.energy, reading.values.energy, rtol=1e-12, atol=0)
        same_rows = len(whole.shape) == 1 or whole.shape[1:] == wanted.shape[1:]
        batch = expected.batched and whole.size * wanted.shape[0] % wanted.size == 0 and same_rows
        counts = {"count": f"{whole.size:,}", "needed": f"{wanted.size:,}"}
        faults.append(Fault("padded" if zeros or batch else "longer", counts))
    return faults
