"""Facts that a person would work out from those in a line. A rule names one in `derive`."""

import re
from collections.abc import Callable

from logscope.knowledge.chip_events import ACTIONS, action_for

Facts = dict[str, str]

_GIB = 2**30
_UNITS = {"bytes": 1, "KiB": 2**10, "MiB": 2**20, "GiB": _GIB}
# The runtime and HCCL keep a few GiB for themselves, which is no sign of another process.
_USUAL_OVERHEAD = 6 * _GIB


def concat_shapes(facts: Facts) -> Facts:
    """Which rank or dim keeps two inputs from being joined."""
    shapes = [re.findall(r"-?\d+", dims) for dims in facts.get("shapes", "").split("],")[:2]]
    if len(shapes) < 2:
        return {}
    first, second = shapes
    derived = {"first_shape": f"[{', '.join(first)}]", "second_shape": f"[{', '.join(second)}]"}
    if len(first) != len(second):
        return derived | {"first_rank": str(len(first)), "second_rank": str(len(second))}
    if "axis" in facts:
        for dim, (a, b) in enumerate(zip(first, second, strict=True)):
            if a != b and "-1" not in (a, b) and dim != int(facts["axis"]) % len(first):
                return derived | {"dim": str(dim), "first_size": a, "second_size": b}
    return derived


def kernel_name(facts: Facts) -> Facts:
    """The op in a kernel's name: `GatherV3_<hash>_...`, or `2_0_11_<node>` in a graph."""
    name = re.sub(r"_[0-9a-f]{16,}.*|^[-\d]+(?:_\d+)*_", "", facts.get("kernel", ""))
    return {"op": name} if name else {}


def supported_dtypes(facts: Facts) -> Facts:
    """The kernel's dtype list, which repeats a dtype for each format."""
    names = dict.fromkeys(re.findall(r"\w+", facts.get("supported", "")))
    return {"supported": ", ".join(names)} if names else {}


def size_ratio(facts: Facts) -> Facts:
    """A whole ratio between two sizes, which points to a dtype or a batch size."""
    small, large = sorted(int(facts.get(name, 0)) for name in ("given", "needed"))
    return {"ratio": str(large // small)} if 0 < small < large and large % small == 0 else {}


def memory_budget(facts: Facts) -> Facts:
    """Why PyTorch's allocator failed, where its figures show more than a full device."""
    try:
        asked, total, allocated, free, reserved = (
            _bytes(facts[name]) for name in ("asked", "total", "allocated", "free", "reserved")
        )
    except (KeyError, ValueError):
        return {}
    if asked > total:
        return {"excess": _gibibytes(asked - total)}
    elsewhere, idle = total - reserved - free, reserved - allocated
    if elsewhere > max(_USUAL_OVERHEAD, total / 4, asked - free):
        return {"elsewhere": _gibibytes(elsewhere)}
    if idle > max(asked, total / 20):
        return {"idle": _gibibytes(idle)}
    return {}


def free_share(facts: Facts) -> Facts:
    """The share of a device that is free, rounded down; none if too small to serve from."""
    try:
        percent = int(100 * float(facts["free"]) / float(facts["total"]))
    except (KeyError, ValueError, ArithmeticError):
        return {}
    return {"share": f"{percent / 100:.2f}"} if percent >= 10 else {}


def chip_event(facts: Facts) -> Facts:
    """The gravest of the event codes in `event`, and what it calls for."""
    codes = re.findall(r"(?:\b|X)([\dA-F]{8})\b", facts.get("event", "").upper())
    if not codes:
        return {}
    code = max(codes, key=lambda code: ACTIONS.index(action_for(code)))
    return {"event": f"0x{code}", "action": action_for(code)}


def _bytes(size: str) -> float:
    number, unit = size.split()
    return float(number) * _UNITS[unit]


def _gibibytes(size: float) -> str:
    return f"{size / _GIB:.2f} GiB"


DERIVATIONS: dict[str, Callable[[Facts], Facts]] = {
    derivation.__name__: derivation
    for derivation in (
        chip_event,
        concat_shapes,
        kernel_name,
        supported_dtypes,
        size_ratio,
        memory_budget,
        free_share,
    )
}
