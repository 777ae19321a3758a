"""Check the toolkit, its packages and the Python stack."""

import re
from collections.abc import Iterator
from typing import Any

from logscope.host.chips import kernel_folder, package_for
from logscope.host.facts import Host
from logscope.host.faults import Fault, fault
from logscope.knowledge.tables import table

_FRAMEWORKS = {"torch-npu", "vllm-ascend", "mindie-llm"}
_USE_ATB = ("vllm-ascend", "mindie-llm", "atb-llm")
_OPS_NAMED_FROM = (8, 5)


def software_faults(host: Host) -> Iterator[Fault]:
    yield from _toolkit(host)
    yield from _operators(host)
    yield from _torch(host)
    yield from _atb(host)
    yield from _vllm(host)


def needed_operators(host: Host) -> str | None:
    return next(filter(None, (kernel_folder(chip.name) for chip in host.chips)), None)


def _toolkit(host: Host) -> Iterator[Fault]:
    paths, needed = host.paths, bool(_FRAMEWORKS & host.packages.keys())
    if "toolkit" not in paths:
        if host.nodes is not None and (needed or host.chips):
            yield fault("toolkit-missing", "cann", not (needed and host.chips))
        return
    script = paths.get("toolkit_script", f"{paths['toolkit']}/set_env.sh")
    hidden = "toolkit_libraries" in paths and "libascendcl.so" in host.unreachable_libraries
    if hidden or host.environment.get("ASCEND_HOME_PATH", "").rstrip("/") != paths["toolkit"]:
        yield fault("toolkit-not-sourced", "toolkit", script=script)
    elif "stale_operators" in paths or "other_libraries" in paths:
        name = "ASCEND_OPP_PATH" if "stale_operators" in paths else "LD_LIBRARY_PATH"
        folder = paths.get("stale_operators") or paths["other_libraries"]
        yield fault("toolkit-mixed", "toolkit", variable=name, folder=folder, script=script)
    elif "toolkit_python" in paths and (missing := host.missing_modules):
        theirs = {"folder": paths["toolkit_python"]} if {"te", "tbe"} & {*missing} else {}
        ours = {"package": "decorator"} if "decorator" in missing else {}
        python = paths.get("python", "python3")
        yield fault(
            "modules", "python", modules=", ".join(missing), python=python, **theirs, **ours
        )


def _operators(host: Host) -> Iterator[Fault]:
    folder = needed_operators(host)
    if folder and host.operators is not None and folder not in host.operators:
        chip = package_for(folder)
        old = "Atlas-A3-cann-kernels" if chip == "A3" else f"Ascend-cann-kernels-{chip}"
        is_old = (0,) < _numbers(host.cann or "0")[:2] < _OPS_NAMED_FROM
        # An inference card can run om files without it.
        optional = chip.startswith("310") and not _FRAMEWORKS & host.packages.keys()
        facts = {
            "chip": chip,
            "package": old if is_old else f"Ascend-cann-{chip}-ops",
            "others": ", ".join(map(package_for, host.operators)),
        }
        yield fault("operators-missing", "toolkit", optional, cann=host.cann, **facts)
    elif host.cann and host.operators_version and not _same(host.cann, host.operators_version):
        yield fault("operators-version", "toolkit", cann=host.cann, version=host.operators_version)


def _torch(host: Host) -> Iterator[Fault]:
    if not (version := host.packages.get("torch-npu")):
        return
    listed, torch = table("versions")["torch-npu"], host.packages.get("torch")
    row = _row(listed, version)
    wanted = row["torch"] if row else ".".join(map(str, _numbers(version)[:3]))
    if torch and _numbers(torch)[:2] != _numbers(wanted)[:2]:
        yield fault("torch-differs", "torch-npu", version=version, wanted=wanted, torch=torch)
        return
    if not torch and host.nodes is not None:
        yield fault("torch-missing", "torch-npu", version=version, wanted=wanted)
    if row:
        row = row | {"python": listed["python"].get(wanted, [])}
    yield from _not_listed(host, "torch-npu", row)


def _vllm(host: Host) -> Iterator[Fault]:
    if version := host.packages.get("vllm-ascend"):
        yield from _not_listed(host, "vllm-ascend", _row(table("versions")["vllm-ascend"], version))


def _not_listed(host: Host, package: str, row: dict[str, Any] | None) -> Iterator[Fault]:
    """The tables are incomplete, so what they lack is never called wrong."""
    python = host.python and ".".join(host.python.split(".")[:2])
    found = host.packages | {"cann": host.cann, "python": python}
    differing = {
        name: (have, listed)
        for name, wanted in (row or {}).items()
        if (have := found.get(name)) and (listed := [wanted] if isinstance(wanted, str) else wanted)
        if not any(_same(have, one) for one in listed)
    }
    if differing:
        names = {name: {"cann": "CANN", "python": "Python"}.get(name, name) for name in differing}
        yield fault(
            "not-listed",
            package,
            package=package,
            version=host.packages[package],
            found=", ".join(f"{names[name]} {have}" for name, (have, _) in differing.items()),
            listed=", ".join(
                f"{names[name]} {'/'.join(of)}" for name, (_, of) in differing.items()
            ),
        )
    elif row is None:
        yield fault("release-not-listed", package, package=package, version=host.packages[package])


def _atb(host: Host) -> Iterator[Fault]:
    user = next((name for name in _USE_ATB if name in host.packages), None)
    script, home = host.paths.get("atb_script"), host.environment.get("ATB_HOME_PATH", "")
    abi = re.search(r"cxx_abi_([01])", home)
    if user and "libatb.so" in host.unreachable_libraries and (host.chips or host.nodes):
        yield fault("atb-missing", user, package=user, script=script, cann=host.cann)
    elif abi and host.torch_abi and host.torch_abi not in abi[1] + host.paths.get("atb_abis", ""):
        script = script or "/usr/local/Ascend/nnal/atb/set_env.sh"
        yield fault("atb-abi", "ATB_HOME_PATH", abi=abi[1], wanted=host.torch_abi, script=script)
    elif home and host.nnal and host.cann and not _same(host.nnal, host.cann):
        yield fault("atb-version", "ATB_HOME_PATH", version=host.nnal, cann=host.cann)


def _row(listed: dict[str, Any], version: str) -> dict[str, Any] | None:
    return next((row for row in listed["rows"] if _same(version, row["version"])), None)


def _same(version: str, listed: str) -> bool:
    """`2.1.0+cpu` is `2.1.0`, and `8.0.rc1` is `8.0.RC1`. A table may list a build of a release."""
    first, second = (re.sub(r"\+.*|\.(?=rc)", "", one.lower()) for one in (version, listed))
    return first in (second, second.partition(".dev")[0])


def _numbers(version: str) -> tuple[int, ...]:
    start = re.match(r"\d{1,9}(?:\.\d{1,9})*", version)
    return tuple(map(int, start[0].split("."))) if start else (0,)
