"""Read what npu-smi, hccn_tool, lspci, pip, env and collect_env print."""

import re
from collections.abc import Callable

from logscope.findings import Evidence
from logscope.host.chips import soc_version
from logscope.host.facts import PACKAGES, SETTINGS, Chip, Host, package_name

_LONGEST_LINE = 2000
_HEALTH = r"OK|Warning|Alarm|Critical|UNKNOWN"
_LABELLED = {"PyTorch": "torch", "pytorch": "torch", "vLLM Ascend": "vllm-ascend"}


class Listings:
    """Fills in one host, from texts in any order."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._npu: int | None = None  # the card that the current lines are about
        self._chip_id: int | None = None
        self._npu_name: str | None = None
        self._device = ""
        self._package = ""  # of an install info file
        self._latest: Chip | None = None  # whose health was just given
        self._known = False  # the text has a line of a known kind
        self._row: tuple[Chip, Evidence] | None = None  # the first of a chip's two table rows
        self._health: tuple[str, Evidence] | None = None  # a card's, until its chip is named
        self._line = Evidence("", 0, "", (0, 0))
        forms: dict[str, Callable[..., None]] = {
            r"\| *npu-smi \S+ +Version: *(\S+)": self._table_head,
            rf"\| *(\d{{1,9}})[ |]+([\w-]+) *\| *({_HEALTH}) *\|": self._table_row,
            r"\| *(\d{1,4}) *(?:\d+ *)?\| *(?:[\dA-Fa-f:.]{12}|NA) *\|": self._second_row,
            r"(\d{1,9})\s+(\d{1,4})\s+\d+\s+(?:\d+\s+)?(Ascend ?\w+)$": self._map_row,
            r".*npu-smi info.* -i (\d{1,9})(?: -c (\d{1,4}))?": self._command,
            r".*hccn_tool -i (\d*)": lambda device: setattr(self, "_device", device),
            r"link status: (UP|DOWN)": self._link,
            r"Get ipconf failed.*(no ip)": self._link,
            r"dev_id:(\d+), tls switch\[([01])\]": self._tls,
            r"(?:npu-smi: error while loading|(?:dcmi|npu get) .*failed.*ret is -\d|Invalid card id"
            r"|.*npu-smi: command not found)": self._failure,
            r"\S+ Processing accelerators.*Huawei": self._pci,
            r"(?:export |declare -x )?([A-Z_]+)=[\"']?([^\s\"';]*)": self._setting,
            r"([\w.-]+) @ \S+/[\w.]+-(\d[\w.]*)\S*\.whl": self._installed,
            r"(package_name|[Vv]ersion|version_dir)=(\S+)": self._install_info,
            r"Python(?: version:)? (\d+\.\d+[.\d]*)": lambda found: self._set("python", found),
            r"(PyTorch|Torch-npu|vLLM|vLLM Ascend) [Vv]ersion: (\d\S*)": self._installed,
            r"(?:\[pip3?\] |\[conda\] )?([A-Za-z][\w.-]*)(?:==|\s+)(\d+\.[\w.+!-]+)": (
                self._installed
            ),
            r"([A-Z][\w ()%-]*?)\s*: *(\S.*)": self._field,
        }
        self._forms = [(re.compile(form), action) for form, action in forms.items()]

    def read(self, file: str, text: str, npu: int | None = None, chip: int | None = None) -> bool:
        """Whether any line was of a known kind."""
        self._npu, self._chip_id, before = npu, chip, self._host.to_dict()
        self._known, self._latest = False, None
        for number, line in enumerate(text.split("\n"), 1):
            line = line.rstrip()[:_LONGEST_LINE]
            self._line = Evidence(file, number, line, (0, len(line)))
            for form, action in self._forms:
                if found := form.match(line.lstrip(" \t>")):
                    action(*found.groups())
                    break
        self._second_row("0")
        self._take_health()
        host = self._host
        names = [chip.name for chip in host.chips if chip.name]
        host.soc_version = soc_version(names[0], self._npu_name) if names else host.soc_version
        return self._known or host.to_dict() != before

    def _set(self, name: str, value: object) -> None:
        setattr(self._host, name, value)
        self._note(name)

    def _note(self, key: str) -> None:
        self._host.lines[key], self._known = self._line, True

    def _chip(self) -> Chip:
        """The chip that the current line is about.

        With no number given, the only one whose health fits.
        """
        chips = self._host.chips
        if self._npu is not None:
            same = [c for c in chips if c.npu == self._npu and c.chip in (self._chip_id or 0, None)]
        elif self._health:
            same = [c for c in chips if c.health in (self._health[0], "") and not c.events]
            same = same if len(same) == 1 or self._health[0] == "OK" else []
        else:
            same = [self._latest] if self._latest else chips if len(chips) == 1 else []
        if not same:
            chips.append(Chip("", "", self._npu, self._chip_id))
        return same[0] if same else chips[-1]

    def _table_head(self, version: str) -> None:
        self._set("npu_smi", "ok")
        self._host.driver = self._host.driver or version
        self._host.counted_devices = 0

    def _table_row(self, npu: str, name: str, health: str) -> None:
        self._second_row("0")  # the previous chip's second row was cut off, or has no number
        self._row = Chip(name, health, int(npu)), self._line
        if self._host.counted_devices is not None:
            self._host.counted_devices += 1

    def _second_row(self, number: str) -> None:
        if self._row:
            (row, line), self._row = self._row, None
            self._npu, self._chip_id, self._health = row.npu, int(number), (row.health, line)
            self._chip().name = row.name
            self._take_health()
            self._npu = self._chip_id = None

    def _map_row(self, npu: str, chip: str, name: str) -> None:
        self._npu, self._chip_id = int(npu), int(chip)
        self._chip().name = name.removeprefix("Ascend ")

    def _command(self, npu: str, chip: str | None) -> None:
        self._second_row("0")
        self._take_health()
        self._npu, self._chip_id = int(npu), int(chip) if chip else None

    def _link(self, state: str) -> None:
        device = self._device or f"#{len(self._host.links)}"  # a loop prints no numbers
        self._host.links[device] = state.upper()
        self._note(f"link {device}")

    def _tls(self, device: str, switch: str) -> None:
        self._host.tls[device] = switch
        self._note(f"tls {device}")

    def _failure(self) -> None:
        text = self._line.text.strip()
        if self._host.npu_smi == "ok" and text.startswith("Invalid card"):  # only mistyped
            return
        self._set("npu_smi", "missing" if text.endswith("not found") else text)

    def _pci(self) -> None:
        self._set("pci_devices", (self._host.pci_devices or 0) + 1)

    def _setting(self, name: str, value: str) -> None:
        if name in SETTINGS and "$" not in value:
            self._host.environment[name] = value
            self._note(name)
        if name == "ASCEND_HOME_PATH" and (release := re.search(r"[/-](\d+\.\d[\w.]*)/?$", value)):
            self._host.cann = self._host.cann or release[1]

    def _install_info(self, name: str, value: str) -> None:
        if name == "package_name":
            self._package = value.lower()
        elif name == "version" and ("ops" in self._package or "kernels" in self._package):
            self._set("operators_version", value)
        elif name == "version_dir" or (name == "version" and "cann" in self._package):
            self._set("cann", value)

    def _installed(self, name: str, version: str) -> None:
        name = package_name(_LABELLED.get(name, name))
        # A report goes on to name versions that were tried before.
        if name in PACKAGES and name not in self._host.packages:
            self._host.packages[name] = version
            self._note(name)

    def _field(self, name: str, value: str) -> None:
        """One `Key : value` of npu-smi's subcommands."""
        first = value.split()[0]
        number = int(first) if first.isdecimal() and len(first) < 10 else None
        self._second_row("0")
        self._known |= name in ("NPU ID", "Chip Count", "Error Code")
        if name == "NPU ID":
            self._take_health()
            self._npu, self._chip_id = number, self._chip_id if number == self._npu else None
        elif name == "Chip ID":
            self._chip_id = number
            self._take_health()  # the chip's id comes after its health
        elif name == "Chip Name" and first.upper() == "MCU":
            self._health = None
        elif name == "Chip Name":
            self._chip().name = first
        elif name == "NPU Name":
            self._npu_name = first
        elif name in ("Health", "Health Status"):
            self._take_health()
            self._health = first, self._line
        elif name == "Error Code" and (codes := re.findall(r"[\dA-F]{8}", value.upper())):
            self._take_health()
            (chip := self._chip()).events = codes
            self._note(f"events {chip.npu} {chip.chip}")
        elif name.endswith("Double Bit Error Count") and number:
            (chip := self._chip()).double_bit_errors += number
            self._note(f"ecc {chip.npu} {chip.chip}")
        elif name == "PCI Vendor ID":  # near the end of a board's fields
            self._npu = None
        elif name in ("Software Version", "Firmware Version") and first != "NA":
            self._set("driver" if name[0] == "S" else "firmware", first)
        elif name == "Compatibility" and first in ("OK", "NOK"):
            self._set("firmware_fits", first == "OK")
        elif name == "CANN" and first[0].isdigit():
            self._set("cann", first)

    def _take_health(self) -> None:
        if self._health:
            chip = self._latest = self._chip()
            chip.health, line = self._health
            self._host.lines[f"health {chip.npu} {chip.chip}"], self._health = line, None
