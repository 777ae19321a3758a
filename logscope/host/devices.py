"""Check the chips, the driver, and this user's way to them."""

import re
from collections.abc import Iterator

from logscope.host.chips import kernel_folder
from logscope.host.facts import Chip, Host
from logscope.host.faults import Fault, fault
from logscope.knowledge.derive import chip_event

_OCCUPIED, _NO_BOARD_TYPE = "-8020", "-9005"


def device_faults(host: Host) -> Iterator[Fault]:
    """The faults, with each cause before its effects."""
    yield from (access := list(_access(host)))
    said = host.npu_smi or "ok"
    if said == "hung":
        yield fault("npu-smi-hung", "npu_smi")
    elif said == "missing":
        yield from [fault("npu-smi-missing", "npu_smi")] * bool(host.nodes or host.nodes is None)
    elif said.endswith(_NO_BOARD_TYPE):
        yield fault("npu-smi-no-board", "npu_smi")
    elif said != "ok" and not access:
        yield fault("npu-smi-failed", "npu_smi", said=said)
    if host.firmware_fits is False:
        yield fault("firmware", "firmware_fits", driver=host.driver, firmware=host.firmware)
    for chip in host.chips:
        yield from _health(chip)
    yield from _network(host)
    yield from _settings(host)


def _access(host: Host) -> Iterator[Fault]:
    said, nodes, libraries = host.npu_smi or "ok", host.nodes, host.paths.get("driver_libraries")
    devices = [node for node in nodes or () if re.fullmatch(r"davinci\d+", node)]
    seen = host.counted_devices if nodes is None else max(len(devices), host.counted_devices or 0)
    cannot_load = "error while loading" in said
    if said.endswith(_OCCUPIED):
        yield fault("card-held", "npu_smi")
    elif not host.in_container and seen is not None and (host.pci_devices or 0) > seen:
        pasted = host.in_container is None  # so it may be from a container
        yield fault("driver-not-loaded", "pci_devices", pasted, found=host.pci_devices, up=seen)
    elif host.pci_devices and not nodes and said == "missing" and "torch-npu" in host.packages:
        yield fault("nodes-missing", "nodes", True, nodes="/dev/davinciN")
    elif nodes is not None and said != "ok" and not said.endswith(_NO_BOARD_TYPE):
        needed = ["davinciN"] * (not devices) + ["davinci_manager"] * (
            "davinci_manager" not in nodes
        )
        if needed and (nodes or not (said in ("missing", "hung") or cannot_load)):
            yield fault("nodes-missing", "nodes", nodes=", ".join(f"/dev/{n}" for n in needed))
    if host.denied_nodes:
        node, group = next(iter(host.denied_nodes.items()))
        yield fault("nodes-denied", "nodes", node=f"/dev/{node}", group=group)
    unreachable = "libascend_hal.so" in host.unreachable_libraries
    if cannot_load or (unreachable and devices and said != "ok"):
        if libraries or nodes is None:
            folder = libraries or "/usr/local/Ascend/driver/lib64"
            yield fault("driver-libraries", "npu_smi", folder=folder)
        else:
            yield fault("driver-not-mounted", "npu_smi")


def _health(chip: Chip) -> Iterator[Fault]:
    key, place = f"{chip.npu} {chip.chip}", {"npu": chip.npu, "chip": chip.chip}
    if event := chip_event({"event": " ".join(chip.events)}):
        yield fault("chip-event", f"events {key}", event["action"] == "ignore", **event, **place)
    elif chip.health not in ("OK", ""):
        # Many 310B boards work with a standing alarm from their current sensor.
        mild = chip.health == "Alarm" and kernel_folder(chip.name) == "ascend310b"
        grave = chip.health in ("Alarm", "Critical") and not mild
        yield fault("chip-health", f"health {key}", not grave, health=chip.health, **place)
    if chip.double_bit_errors:
        yield fault("memory-errors", f"ecc {key}", count=chip.double_bit_errors, **place)


def _network(host: Host) -> Iterator[Fault]:
    for device, state in host.links.items():
        if state != "UP":
            name = "link-down" if state == "DOWN" else "link-no-address"
            yield fault(name, f"link {device}", device=device if device.isdecimal() else None)
    on = [device for device, switch in host.tls.items() if switch == "1"]
    if off := on and [device for device in host.tls if device not in on]:
        odd = min(on, off, key=len)[0]
        yield fault("tls-differs", f"tls {odd}", on=", ".join(on), off=", ".join(off))


def _settings(host: Host) -> Iterator[Fault]:
    wanted = host.environment.get("SOC_VERSION", "")
    name = next((chip.name for chip in host.chips if chip.name), "")
    # Builds take any member of a family for all of it.
    if wanted and (folder := kernel_folder(name)) and kernel_folder(wanted) not in (folder, None):
        yield fault("soc-version", "SOC_VERSION", value=wanted, name=name, soc=host.soc_version)
    if visible := host.environment.get("ASCEND_RT_VISIBLE_DEVICES"):
        spans = re.findall(r"(\d{1,3})(?:-(\d{1,3}))?", visible)
        ids = [n for first, last in spans for n in range(int(first), int(last or first) + 1)]
        count = host.counted_devices if host.nodes is not None else None  # a paste may be cut
        right = ",".join(str(n) for n in sorted(set(ids)) if not count or n < count) or "0"
        if right != visible.removesuffix(","):
            facts = {"value": visible, "last": count - 1 if count else None, "right": right}
            yield fault("visible-devices", "ASCEND_RT_VISIBLE_DEVICES", **facts)
