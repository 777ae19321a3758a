"""Read a machine's files: the toolkit, the driver, NNAL and the device nodes."""

import grp
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from logscope.host.facts import Host

_TOOLKITS = ("cann", "ascend-toolkit/latest", "nnae/latest", "nnrt/latest")
_KERNELS = "built-in/op_impl/ai_core/tbe/kernel"
_NPU_IDS = (b"0xd100", b"0xd500", b"0xd801", b"0xd802", b"0xd803", b"0xd806")


def read_installation(host: Host, root: Path) -> None:
    """`root` stands for `/`."""
    places = [root / "usr/local/Ascend", Path(os.path.expanduser("~"), "Ascend")]
    _read_toolkit(host, places)
    _read_driver(host, root)
    _read_atb(host, places)
    _read_devices(host, root)
    folders = [Path(one) for one in os.environ.get("LD_LIBRARY_PATH", "").split(":") if one]
    cached = _bytes(root / "etc/ld.so.cache")
    host.unreachable_libraries = [
        name
        for name in ("libascendcl.so", "libascend_hal.so", "libatb.so")
        if name.encode() not in cached and not _first(folder / name for folder in folders)
    ]
    # Another release's library, earlier on the path, hides the toolkit's own.
    found_first = _first(folder / "libascendcl.so" for folder in folders)
    own = host.paths.get("toolkit_libraries")
    if found_first and own and not found_first.samefile(f"{own}/libascendcl.so"):
        host.paths["other_libraries"] = str(found_first.parent)
    abis = (abi for folder in folders for abi in re.findall(r"cxx_abi_([01])", str(folder)))
    if found := " ".join(sorted(set(abis))):
        host.paths["atb_abis"] = found


def _read_toolkit(host: Host, places: list[Path]) -> None:
    chosen = [Path(home)] if (home := os.environ.get("ASCEND_HOME_PATH")) else []
    if not (toolkit := _first([*chosen, *(place / one for place in places for one in _TOOLKITS)])):
        return
    operators = Path(os.environ.get("ASCEND_OPP_PATH") or toolkit / "opp")
    if not operators.is_dir() and (toolkit / "opp").is_dir():
        host.paths["stale_operators"], operators = str(operators), toolkit / "opp"
    _note_paths(
        host,
        toolkit=toolkit,
        toolkit_script=_first([toolkit / "set_env.sh", toolkit.parent / "set_env.sh"]),
        toolkit_libraries=_first(lib.parent for lib in toolkit.glob("lib64/libascendcl.so")),
        toolkit_python=_first(one.parent for one in toolkit.glob("python/site-packages/tbe")),
    )
    host.cann = (
        _value("version", toolkit.glob("*-linux/ascend_[tn]*_install.info"))
        or _value("version_dir", [toolkit / "runtime/version.info", toolkit / "opp/version.info"])
        or _value("Version", [toolkit / "share/info/runtime/version.info"])
    )
    host.operators_version = _value("version", toolkit.glob("*-linux/ascend_ops_install.info"))
    host.operators_version = host.operators_version or _value(
        "version_dir", [toolkit / "opp_kernel/version.info"]
    )
    if _first([operators, toolkit / "opp", toolkit / "bin/atc"]) or "nnrt" not in str(toolkit):
        # `tbe/config` lists every chip, so only the kernels show what is installed.
        host.operators = sorted(one.name for one in operators.glob(f"{_KERNELS}/ascend*"))


def _read_driver(host: Host, root: Path) -> None:
    base = _value("Driver_Install_Path_Param", [root / "etc/ascend_install.info"])
    folder = root / (base or "/usr/local/Ascend").lstrip("/")
    infos = [folder / "driver/version.info", root / "var/davinci/driver/version.info"]
    host.driver = _value("Version", infos)
    host.firmware = _value("Version", [folder / "firmware/version.info", root / "fw/version.info"])
    _note_paths(host, driver_libraries=_first([folder / "driver/lib64"]))


def _read_atb(host: Host, places: list[Path]) -> None:
    used = Path(os.environ.get("ATB_HOME_PATH") or "/nowhere/a/b/c")
    folders = [*list(used.parents)[2:3], *(place / "nnal/atb" for place in places)]
    _note_paths(host, atb_script=_first(folder / "set_env.sh" for folder in folders))
    infos = [*list(used.parents)[1:2], *(folder / "latest" for folder in folders)]
    host.nnal = _value("Ascend-cann-atb", [folder / "version.info" for folder in infos])


def _read_devices(host: Host, root: Path) -> None:
    forms = ("davinci*", "devmm_svm", "hisi_hdc")
    nodes = sorted(node for form in forms for node in (root / "dev").glob(form))
    host.nodes = [node.name for node in nodes]
    for node in nodes:
        if not os.access(node, os.R_OK | os.W_OK):
            with suppress(OSError):
                host.denied_nodes[node.name] = str(group := node.stat().st_gid)
                with suppress(KeyError):
                    host.denied_nodes[node.name] = grp.getgrgid(group).gr_name
    marks = (root / ".dockerenv", root / "run/.containerenv", root / "run/secrets/kubernetes.io")
    host.in_container = bool(
        _first(marks)
        or {"KUBERNETES_SERVICE_HOST", "ASCEND_VISIBLE_DEVICES", "container"} & os.environ.keys()
        or b" / overlay " in _bytes(root / "proc/mounts")
    )
    host.pci_devices = sum(
        _bytes(device / "vendor").startswith(b"0x19e5")
        and _bytes(device / "device").startswith(_NPU_IDS)
        and not (device / "physfn").exists()  # a virtual function has no node
        # Nor has one given to a VM.
        and not os.path.realpath(device / "driver").endswith("vfio-pci")
        for device in root.glob("sys/bus/pci/devices/*")
    )


def _note_paths(host: Host, **paths: Path | None) -> None:
    host.paths |= {name: str(path) for name, path in paths.items() if path}


def _first(paths: Iterable[Path]) -> Path | None:
    return next(filter(os.path.exists, paths), None)


def _bytes(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""


def _value(key: str, files: Iterable[Path]) -> str | None:
    """From the first file of `key=value` or `key : value` lines that has it."""
    texts = (_bytes(file).decode(errors="replace") for file in files)
    found = (re.search(rf"(?m)^\s*{key} *[=:] *(\S+)", text) for text in texts)
    return next((one[1] for one in found if one), None)
