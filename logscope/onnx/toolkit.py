"""The kernel tables of the user's own CANN toolkit."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from logscope.onnx.faults import Faults
from logscope.tensors.dtypes import numpy_name

_OPS = "opp/built-in/op_impl"
_LAYOUTS = ("", "latest", "ascend-toolkit/latest")  # DIR may be the toolkit or lie above it
_LARGEST_TABLE = 256 * 2**20


class Kernel(NamedTuple):
    on_ai_core: bool
    fields: dict[str, Any]

    def dtypes(self, position: int, name: str) -> set[str]:
        """What an input may hold. Empty when the table leaves that to the kernel's code."""
        inputs = {k: v for k, v in self.fields.items() if "input" in k and isinstance(v, dict)}
        if self.on_ai_core:
            listed = inputs.get(f"input{position}", {}).get("dtype", "")
        else:
            listed = next((v.get("type", "") for v in inputs.values() if v.get("name") == name), "")
        names = (each.strip().lower().removeprefix("dt_") for each in str(listed).split(","))
        return {numpy_name(each) for each in names if each}


class UnreadableTable(Exception):
    pass


class Toolkit(NamedTuple):
    root: Path

    @classmethod
    def find(cls, folder: str) -> "Toolkit | None":
        roots = (Path(folder, layout) for layout in _LAYOUTS)
        return next((cls(root) for root in roots if any(root.glob(_OPS))), None)

    def chips(self) -> list[str]:
        return sorted({file.stem for file in self.root.glob("*/data/platform_config/*.ini")})

    def kernels(self, family: str) -> dict[str, list[Kernel]]:
        """By op. Empty when the toolkit has no AI Core table for the family."""
        built_in = self.root / _OPS
        vendors = sorted(self.root.glob("opp/vendors/*/op_impl"))
        ai_core = f"ai_core/tbe/config/ascend{family.lower()}/*ops-info*.json"
        kernels: dict[str, list[Kernel]] = {}
        if any(built_in.glob(ai_core)):
            for pattern in (ai_core, "aicpu/*/config/*.json"):
                for file in (f for ops in (built_in, *vendors) for f in sorted(ops.glob(pattern))):
                    for op, fields in _read(file).items():
                        if isinstance(fields, dict):
                            kernels.setdefault(op, []).append(Kernel(pattern == ai_core, fields))
        return kernels


def read_kernels(
    toolkit: Toolkit, soc: str, family: str, faults: Faults
) -> dict[str, list[Kernel]]:
    """The family's kernels by op. If there are none, a finding says why."""
    try:
        kernels = toolkit.kernels(family)
    except UnreadableTable as error:
        faults.add("onnx-kernel-table-unreadable", file=error)
        return {}
    if not kernels:
        faults.add("onnx-kernel-table-missing", soc=soc, toolkit=toolkit.root)
    return kernels


def _read(file: Path) -> dict[str, Any]:
    try:
        sound = file.is_file() and file.stat().st_size <= _LARGEST_TABLE
        content = json.loads(file.read_bytes()) if sound else None
    except (OSError, ValueError, RecursionError) as error:
        raise UnreadableTable(file) from error
    if not isinstance(content, dict):
        raise UnreadableTable(file)
    return content
