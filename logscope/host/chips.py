"""From the name that npu-smi prints to the names that CANN wants."""

import re

_RENAMED = {"A2G3": "910B3", "910C1": "Ascend910"}
# By --soc_version or npu-smi's name; the first that fits. A bare 910B is of the first generation.
_KERNEL_FOLDERS = {
    r"(?:ascend)?910b\d": "ascend910b",
    r"ascend910(?:_93|$)": "ascend910_93",
    r"(?:ascend)?910": "ascend910",
    r"(?:ascend)?310p|i2$": "ascend310p",
    r"(?:ascend)?310b": "ascend310b",
    r"(?:ascend)?950": "ascend950",
}


def soc_version(name: str, npu_name: str | None = None) -> str | None:
    """None for a virtual NPU, and for a chip whose `NPU Name` is needed but not known."""
    name = _RENAMED.get(name, name)
    if name.startswith("Ascend"):
        return f"{name}_{npu_name}" if npu_name else None
    return f"Ascend{name}" if re.fullmatch(r"[39]10(?!.*vir)[\w-]*", name) else None


def kernel_folder(name: str) -> str | None:
    name = _RENAMED.get(name, name).lower()
    return next((folder for form, folder in _KERNEL_FOLDERS.items() if re.match(form, name)), None)


def package_for(folder: str) -> str:
    """What the operator package calls the chip."""
    return "A3" if folder == "ascend910_93" else folder.removeprefix("ascend")
