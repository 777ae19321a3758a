"""Layer dumps, as `msaccucmp.py convert` leaves them: their names, and CANN's blocked formats."""

import csv
import os
import re
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from logscope.outputs.files import opening
from logscope.outputs.record import Unreadable
from logscope.outputs.values import Values

# type.name.task[.stream].time[.more].output.index[.shape].npy
_NPU_DUMP = re.compile(
    r"[^.]+\.(?P<op>[^.]+)(?P<numbers>(?:\.\d+)+)"
    r"\.(?P<side>input|output)\.(?P<index>\d+)(?:\.[\dx]+)?\.npy"
)
# name.index.time.npy, which the vendor's tools save from a run on the CPU
_CPU_DUMP = re.compile(r"(?P<op>.+)\.(?P<index>\d+)(?P<numbers>\.\d{10,})\.npy")


class Dump(NamedTuple):
    time: int
    op: str
    slot: int  # which of the op's outputs
    file: str


def dumps_among(files: list[str]) -> list[Dump]:
    """The ops' outputs, in the order in which they ran."""
    long_names = _long_names(os.path.dirname(files[0]))
    dumps: dict[tuple[str, int], Dump] = {}
    for file in files:
        name = long_names.get(os.path.basename(file), os.path.basename(file))
        found = _NPU_DUMP.fullmatch(name) or _CPU_DUMP.fullmatch(name)
        if found and found.groupdict().get("side") != "input":
            time = max(map(int, found["numbers"][1:].split(".")))
            dump = Dump(time, found["op"], int(found["index"]), file)
            # A second file of the same time is the same dump in another format.
            if dumps.setdefault((dump.op, dump.slot), dump).time != time:
                raise Unreadable(os.path.dirname(file) or ".", "compare.dumped-twice", op=dump.op)
    return sorted(dumps.values())


def _long_names(folder: str) -> dict[str, str]:
    """A name too long for a file is replaced by a number, and listed here."""
    path = os.path.join(folder, "mapping.csv")
    if not os.path.isfile(path):
        return {}
    with opening(path), open(path, encoding="utf-8", errors="replace", newline="") as file:
        try:
            return {row[0]: row[1] for row in csv.reader(file) if len(row) == 2}
        except csv.Error as error:
            raise Unreadable(path, "unreadable", reason=error) from error


def last_node(op: str, names: Container[str]) -> str | None:
    """The node whose output an op holds. A fused op has its nodes' names joined."""
    if op in names:
        return op
    starts = [0]
    for start in starts:  # grows
        if start and op[start:] in names:
            return op[start:]
        ends = range(start + 1, len(op))
        starts += [end for end in ends if op[start:end] in names and end not in starts]
    return None


def in_shape(dumped: Values, shape: tuple[int, ...]) -> Values | None:
    """The dump with its blocks and their padding undone; None if it cannot be this tensor."""
    got = dumped.shape
    if len(got) == 5 and 2 <= len(shape) <= 4 and got[4] > 1:  # NC1HWC0
        batch, blocks, height, width, block = got
        full = (*shape, 1, 1)[:4]
        if (batch, blocks, height, width) == (full[0], -(-full[1] // block), *full[2:]):
            planes = dumped.viewed(lambda array: array.transpose(0, 1, 4, 2, 3))
            return planes.reshaped((batch, blocks * block, *shape[2:])).cropped(shape)
    if len(got) >= 4 and len(shape) >= 2 and got != shape and min(got[-2:]) > 1:  # FRACTAL_NZ
        across, down, rows, columns = got[-4:]
        same_batch = np.prod(got[:-4]) == np.prod(shape[:-2])
        if same_batch and (down, across) == (-(-shape[-2] // rows), -(-shape[-1] // columns)):
            lines = dumped.viewed(lambda array: np.moveaxis(array, -4, -2))
            return lines.reshaped((*shape[:-2], down * rows, across * columns)).cropped(shape)
    return dumped.reshaped(shape) if dumped.size == np.prod(shape) else None
