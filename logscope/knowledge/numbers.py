"""Numeric return codes: their symbols, and what their layout says."""

import re
from functools import cache
from typing import NamedTuple

from logscope.places import CODES

_GE_MODULES = (
    *("common", "client", "init", "session", "graph", "engine", "ops", "plugin", "runtime"),
    *("executor", "generator", "llm-engine"),
)
_GE_SYSTEM = 8
_HCCL_SYSTEM = 5
_MOST_BITS = 8
# Unit: last bit.
CORE_UNITS = {"bus": 1, "scalar": 8, "cube": 19, "fetch": 20, "mte": 48, "vector": 63}


class Number(NamedTuple):
    family: str
    value: str  # decimal, or torch_npu's ERRmmttt
    symbol: str
    internal: str = ""
    public: str = ""

    @property
    def spelling(self) -> str:
        """As logs print it."""
        in_hex = self.family in ("rt-internal", "task-scheduler", "aicore-bit")
        return hex(int(self.value)) if in_hex else self.value


@cache
def numbers() -> list[Number]:
    lines = (CODES / "numbers.tsv").read_text("utf-8").splitlines()
    return [Number(*line.split("\t")) for line in lines if not line.startswith("#")]


def to_value(text: str) -> int | None:
    """Decimal or hex. A status that C printed as signed is the same status."""
    if not re.fullmatch(r"-?\d{1,20}|0[xX][\da-fA-F]{1,16}", text):
        return None
    value = int(text, 16 if text[1:2] in ("x", "X") else 10)
    return value % (1 << 32) if value < 0 else value


def with_value(value: int) -> list[Number]:
    found = [number for number in numbers() if number.value == str(value)]
    if not found and value >> 24 == _HCCL_SYSTEM:  # the middle byte is a submodule
        return [number for number in with_value(value & 0xFFFF) if number.family == "hccl"]
    return found


def ge_layout(value: int) -> dict[str, object] | None:
    side, module = value >> 30, (value >> 12) & 0x1F
    if side not in (1, 2) or (value >> 17) & 0xFF != _GE_SYSTEM:
        return None
    name = _GE_MODULES[module] if module < len(_GE_MODULES) else module
    return {"side": ("host", "device")[side - 1], "module": name, "value": value & 0xFFF}


def core_bits(mask: int) -> list[Number]:
    """The AI Core errors in a mask; none for a number with too many bits to be one."""
    if mask.bit_count() > _MOST_BITS:
        return []
    return [n for n in numbers() if n.family == "aicore-bit" and int(n.value) & mask]


def core_unit(bit: int) -> str:
    return next(unit for unit, last in CORE_UNITS.items() if bit <= last)
