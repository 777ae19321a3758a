"""What is known of a machine. None stands for what was not seen. docs/hosts.md has the format."""

import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from logscope.findings import Evidence

MARK, VERSION = "logscope_host", 1
SETTINGS = (
    *("ASCEND_HOME_PATH", "ASCEND_OPP_PATH", "ATB_HOME_PATH", "SOC_VERSION"),
    "ASCEND_RT_VISIBLE_DEVICES",
)
PACKAGES = (
    *("torch", "torch-npu", "torchvision", "torchair", "vllm", "vllm-ascend", "triton-ascend"),
    *("mindspore", "mindspore-lite", "mindie-llm", "atb-llm", "transformers", "deepspeed"),
    *("numpy", "protobuf", "onnx", "onnxruntime", "onnxruntime-cann", "te", "hccl", "decorator"),
)


@dataclass
class Chip:
    name: str
    health: str
    npu: int | None = None  # npu-smi's number for its card, which is no device id
    chip: int | None = None  # on that card
    events: list[str] = field(default_factory=list)
    double_bit_errors: int = 0


@dataclass
class Host:
    soc_version: str | None = None
    chips: list[Chip] = field(default_factory=list)
    driver: str | None = None
    firmware: str | None = None
    firmware_fits: bool | None = None
    cann: str | None = None
    operators: list[str] | None = None  # the chips that the toolkit has kernels for
    operators_version: str | None = None
    nnal: str | None = None
    python: str | None = None
    torch_abi: str | None = None
    packages: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)  # of what is installed
    npu_smi: str | None = None  # ok, missing, hung, or the line with which it failed
    counted_devices: int | None = None  # if npu-smi listed them all
    pci_devices: int | None = None
    in_container: bool | None = None
    nodes: list[str] | None = None  # in /dev
    denied_nodes: dict[str, str] = field(default_factory=dict)  # with their groups
    unreachable_libraries: list[str] = field(default_factory=list)
    missing_modules: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)  # by device: UP, DOWN or NO IP
    tls: dict[str, str] = field(default_factory=dict)
    # The pasted line that gave each fact, which is not saved.
    lines: dict[str, Evidence] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "lines"}


def from_dict(saved: dict[str, Any]) -> Host:
    """Fields that a later release added are left out. A malformed one raises TypeError."""
    host: Host = _built(Host, {name: saved[name] for name in saved.keys() - {"lines"}})
    host.chips = [_built(Chip, chip) for chip in saved.get("chips", ())]
    return host


def _built(kind: Any, saved: dict[str, Any]) -> Any:
    known = {one.name: str(one.type) for one in fields(kind) if one.name in saved}
    for name, annotation in known.items():
        value = saved[name]
        items = value.values() if isinstance(value, dict) else value
        outer = re.sub(r"\[.*\]", "", annotation)
        fits = type(value).__name__.removesuffix("Type") in outer
        if not fits or (value and "str]" in annotation and {*map(type, items)} != {str}):
            raise TypeError(name)
    return kind(**{name: saved[name] for name in known})


def package_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
