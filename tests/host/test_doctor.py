"""`logscope doctor` as a process, on made-up installations with a stand-in npu-smi."""

import io
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import FIXTURES, record, run

import logscope
from logscope.host.examining import examine_this_machine

HEAD = """\
+------------------------------------------------------------------+
| npu-smi 25.2.0                   Version: 25.2.0                 |
| NPU   Name      | Health        | Power(W)  Temp(C)              |
| Chip            | Bus-Id        | AICore(%) HBM-Usage(MB)        |
"""
ROWS = "| {0}     {1}     | {2}   | 88.4      35   |\n| 0      | 0000:C{0}:00.0  | 0   3390 / 65536 |\n"
SMI = """#!/bin/sh
case "$*" in
  info) file=info ;;
  *health*) file=health ;;
  *-c*) file=chip ;;
  *) file=board ;;
esac
/bin/cat "${0%/*}/$file" 2>/dev/null
"""
NO_KERNELS = "RuntimeError: call aclnnAdd failed, detail:EZ9999: Op Add does not has any binary.\n"


class Machine:
    """Healthy, until a test breaks it."""

    def __init__(self, root, layout):
        self.root = root
        ascend = root / "usr/local/Ascend"
        new = layout == "new"
        self.cann, self.torch_npu = ("8.5.0", "2.7.1.post2") if new else ("8.3.RC1", "2.7.1")
        self.toolkit = ascend / ("cann" if new else "ascend-toolkit/latest")
        self.write((self.toolkit if new else self.toolkit.parent) / "set_env.sh")
        self.write(
            self.toolkit / "aarch64-linux/ascend_toolkit_install.info", f"version={self.cann}"
        )
        if new:
            self.write(self.toolkit / "aarch64-linux/ascend_ops_install.info", "version=8.5.0")
        else:
            self.write(
                self.toolkit / "opp_kernel/version.info", "Version=8.3.0.1\nversion_dir=8.3.RC1"
            )
        self.kernels = self.toolkit / "opp/built-in/op_impl/ai_core/tbe/kernel/ascend910b"
        self.kernels.mkdir(parents=True)
        for name in (
            "lib64/libascendcl.so",
            "python/site-packages/te/__init__.py",
            "python/site-packages/tbe/__init__.py",
        ):
            self.write(self.toolkit / name)
        self.write(ascend / "driver/version.info", "Version=25.2.0\nascendhal_version=7.35.23")
        self.write(ascend / "driver/lib64/driver/libascend_hal.so")
        self.atb = ascend / "nnal/atb/latest/atb/cxx_abi_1"
        self.write(self.atb / "lib/libatb.so")
        self.write(ascend / "nnal/atb/set_env.sh")
        for node in ("davinci0", "davinci1", "davinci_manager", "devmm_svm", "hisi_hdc"):
            self.write(f"dev/{node}")
        self.add_pci(0, 1)
        self.write("bin/npu-smi", SMI).chmod(0o755)
        self.show("910B3", "OK")
        self.write("bin/board", "\tFirmware Version : 7.7.0.6.236\n\tCompatibility : OK\n")
        # -S keeps the test's own packages out, and the version is one that the tables list.
        python = f"exec {sys.executable} -S -c \"import sys; sys.version = '3.11.9'; $3\""
        self.write("bin/python3", f"#!/bin/sh\n{python}").chmod(0o755)
        self.write("site/decorator.py", "raise SystemExit('imported')")
        self.write("site/torch/__init__.py", "raise SystemExit('imported')")
        self.install("torch", "2.7.1+cpu")
        self.install("torch_npu", self.torch_npu)
        self.env = {
            "LOGSCOPE_HOST_ROOT": str(root),
            "HOME": str(root / "home"),
            "PATH": str(root / "bin"),
            "ASCEND_HOME_PATH": str(self.toolkit),
            "ATB_HOME_PATH": str(self.atb),
            "LD_LIBRARY_PATH": f"{self.toolkit}/lib64:{ascend}/driver/lib64/driver:{self.atb}/lib",
            "PYTHONPATH": f"{self.toolkit}/python/site-packages:{root}/site",
        }

    def write(self, name, text=""):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def add_pci(self, *slots):
        for slot in slots:
            self.write(f"sys/bus/pci/devices/{slot}/vendor", "0x19e5\n")
            self.write(f"sys/bus/pci/devices/{slot}/device", "0xd802\n")

    def show(self, name, health):
        self.write("bin/info", HEAD + ROWS.format(0, name, "OK") + ROWS.format(1, name, health))

    def install(self, name, version):
        self.write(f"site/{name}-0.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")

    def remove(self, *paths):
        for path in (self.root / one for one in paths):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def fail(self, line):
        self.write("bin/info", f"{line}\n")

    def run(self, *arguments, **more):
        return run(*arguments, **self.env | more)

    def report(self, *arguments, **more):
        done = self.run(*arguments[:1], "--format", "json", *arguments[1:], **more)
        return json.loads(done.stdout)


@pytest.fixture(params=["old", "new"])
def machine(tmp_path, request):
    return Machine(tmp_path, request.param)


@pytest.fixture
def one(tmp_path):
    return Machine(tmp_path, "new")


def ids(report):
    return [finding["id"] for finding in report["findings"]]


def test_a_healthy_machine(machine):
    before = sorted(machine.root.rglob("*"))
    report = machine.report("doctor")
    host = report["host"]
    assert (report["status"], ids(report)) == ("ok", [])
    assert (host["soc_version"], host["driver"], host["cann"]) == (
        "Ascend910B3",
        "25.2.0",
        machine.cann,
    )
    assert [(chip["name"], chip["health"]) for chip in host["chips"]] == [("910B3", "OK")] * 2
    assert host["packages"] == {"torch": "2.7.1+cpu", "torch-npu": machine.torch_npu}
    assert sorted(machine.root.rglob("*")) == before


NOT_UP = "dcmi module initialize failed. ret is -8005"
NO_LIBRARY = (
    "npu-smi: error while loading shared libraries: libc_sec.so: cannot open shared object file"
)
FAULTS = {
    "toolkit-not-sourced": (lambda m: m.env.update(ASCEND_HOME_PATH=""), "set_env.sh"),
    "card-held": (lambda m: m.fail("dcmi model initialized failed, because the device is used. ret is -8020"), "namespace_node"),
    "operators-missing": (lambda m: m.kernels.rename(m.kernels.with_name("ascend310p")), "910b"),
    "torch-differs": (lambda m: m.install("torch", "2.8.0"), "torch==2.7.1"),
    "nodes-missing": (lambda m: (m.remove("dev/davinci_manager"), m.write(".dockerenv"), m.fail(NOT_UP)), "--device"),
    "driver-libraries": (lambda m: m.fail(NO_LIBRARY), "lib64/common"),
    "driver-not-mounted": (lambda m: (m.fail(NO_LIBRARY), m.remove("usr/local/Ascend/driver")), "-v "),
    "atb-missing": (lambda m: (m.install("vllm_ascend", "0.11.0"), m.remove(m.atb)), "nnal/atb/set_env.sh"),
    "atb-abi": (lambda m: m.write("site/torch/share/cmake/Torch/TorchConfig.cmake", "-D_GLIBCXX_USE_CXX11_ABI=0"), "--cxx_abi=0"),
    "toolkit-mixed": (lambda m: m.env.update(ASCEND_OPP_PATH="/gone/opp"), "set_env.sh"),
    "driver-not-loaded": (lambda m: m.add_pci(2), "lsmod"),
    "firmware": (lambda m: m.write("bin/board", "\tCompatibility : NOK\n"), "firmware"),
    "modules": (lambda m: m.remove("site/decorator.py"), "pip install decorator"),
    "soc-version": (lambda m: m.env.update(SOC_VERSION="Ascend310P3"), "SOC_VERSION=Ascend910B3"),
    "visible-devices": (lambda m: m.env.update(ASCEND_RT_VISIBLE_DEVICES="5,1,0"), "DEVICES=0,1`"),
    "chip-event": (lambda m: (m.show("910B3", "Alarm"), m.write("bin/health", "\tError Code : 80C98001\n")), "reset -i 1 -c 0"),
}  # fmt: skip


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_found_alone_with_its_cure(machine, name):
    cause, cure = FAULTS[name]
    cause(machine)
    report = machine.report("doctor")
    [error] = [finding for finding in report["findings"] if finding["severity"] == "error"]
    assert (report["status"], error["id"]) == ("failed", f"host-{name}")
    assert cure in " ".join(error["fixes"])


def in_process(machine, monkeypatch):
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    return examine_this_machine("en")


def test_nodes_that_this_user_may_not_open(machine, monkeypatch):
    """Root may open anything, so the answer of os.access is made up."""
    access = os.access
    monkeypatch.setattr(
        "os.access", lambda path, mode: "dev" not in Path(path).parts and access(path, mode)
    )
    machine.fail(NOT_UP)
    [error] = in_process(machine, monkeypatch).errors
    assert (error.id, "usermod -aG" in error.fixes[0]) == ("host-nodes-denied", True)


def test_a_hung_npu_smi_is_a_finding(one, monkeypatch):
    monkeypatch.setattr("logscope.host.programs.PATIENCE_SECONDS", 0.3)
    one.write("bin/npu-smi", "#!/bin/sh\n/bin/sleep 600")
    assert in_process(one, monkeypatch).errors[0].id == "host-npu-smi-hung"


def test_a_machine_that_only_converts_is_fine(one):
    one.remove("bin/npu-smi", "dev", "sys", "usr/local/Ascend/driver", one.kernels)
    report = one.report("doctor")
    assert (report["status"], ids(report), "no NPU" in report["notices"][0]) == ("ok", [], True)


@pytest.mark.parametrize("variable", ["KUBERNETES_SERVICE_HOST", "ASCEND_VISIBLE_DEVICES"])
def test_a_container_may_have_fewer_cards_than_its_host(one, variable):
    one.add_pci(2, 3)
    assert ids(one.report("doctor", **{variable: "1"})) == []


@pytest.mark.parametrize(
    ("paste", "found"),
    [
        ("ASCEND_RT_VISIBLE_DEVICES=4,5 python a.py\nexport ASCEND_RT_VISIBLE_DEVICES=$1", []),
        ("for i in 0 1; do hccn_tool -i $i -link -g; done\nlink status: DOWN\nlink status: UP", ["host-link-down"]),
        ("pytorch 2.6.0\ntorch-npu @ file:///a/torch_npu-2.5.1-cp310.whl", ["host-torch-differs"]),
        ("torch 2.7.1\ntorch-npu 2.7.1\nIt worked with:\ntorch 2.1.0\nInvalid card id.", []),
        (ROWS.format(1, "910B3", "Alarm") + "Health Status : Alarm\nError Code : 80C98001", ["host-chip-event"]),
    ],
)  # fmt: skip
def test_pastes_as_people_write_them(paste, found):
    text = f"{HEAD}{ROWS.format(0, '910B3', 'OK')}{paste}\n"
    assert [finding.id for finding in logscope.doctor(io.BytesIO(text.encode())).findings] == found


def test_what_the_tables_lack_is_not_called_wrong(one):
    one.install("torch_npu", "2.7.1")
    report = one.report("doctor")
    assert (report["status"], ids(report)) == ("ok", ["host-not-listed"])
    one.install("torch_npu", "2.7.1.post99")
    assert ids(one.report("doctor")) == ["host-release-not-listed"]


def test_an_a3_needs_its_npu_name_and_another_python_can_be_named(one):
    one.show("Ascend910", "OK")
    assert one.report("doctor")["host"]["soc_version"] is None
    one.write("bin/chip", "\tNPU Name : 9392\n\tChip Name : Ascend910\n")
    host = one.report("doctor", "--python", sys.executable)["host"]
    assert (host["soc_version"], "onnx" in host["packages"]) == ("Ascend910_9392", True)
    assert one.run("doctor", "--python", "/no/python").returncode == 2


def test_pasted_output(tmp_path):
    pip = "Package   Version\n------- -----\ntorch     1.11.0\ntorch-npu 2.1.0.post8\n"
    paste = f"$ npu-smi info\n{HEAD}{ROWS.format(4, '310P3', 'Critical')}$ pip list\n{pip}"
    (path := tmp_path / "paste.txt").write_bytes(paste.replace("\n", "\r\n").encode("utf-16"))
    report = logscope.doctor(path)
    found = [(finding.id, finding.location.line) for finding in report.errors]
    assert found == [("host-chip-health", 6), ("host-torch-differs", 12)]
    assert report.host.soc_version == "Ascend310P3"
    assert run("doctor", "-", stdin="hello\n").returncode == 2


def test_saved_facts_give_the_same_findings_and_a_block_to_post(one):
    one.remove(one.kernels)
    one.write("usr/local/Ascend/driver/version.info", "Version=24.1.0.3")
    one.run("doctor", "-o", saved := one.root / "host.json")
    assert ids(json.loads(run("doctor", saved, "--format", "json").stdout)) == [
        "host-operators-missing"
    ]
    saved.write_text(saved.read_text().replace(str(one.root), "/home/lihua"))
    block = run("doctor", saved, "--format", "markdown", "--redact").stdout
    assert ("Ascend910B3" in block, "24.1.0.3" in block, "lihua" in block) == (True, True, False)
    for old, new in ('"logscope_host": 1', '"logscope_host": 2'), ('"cann": "8.5.0"', '"cann": 8'):
        (other := one.root / "other.json").write_text(saved.read_text().replace(old, new))
        assert run("doctor", other).returncode == 2


def test_the_first_format_of_saved_facts_opens():
    report = logscope.doctor(FIXTURES / "host-version-1.json")
    assert [finding.id for finding in report.errors] == ["host-operators-missing"]


def test_the_machine_answers_a_findings_advice(one):
    def advice(*arguments, **more):
        finding = one.report(*arguments, **more)["findings"][0]
        return " ".join([finding["cause"], *finding["fixes"], *finding["notes"]])

    log = one.write("job.log", NO_KERNELS)
    assert "Install the kernels" in advice("explain", log)
    assert "Install the kernels" not in advice("explain", "--host", log)
    assert "910b operator package is installed" in advice("explain", log, "--host")
    one.remove(one.kernels)
    one.run("doctor", "-o", saved := one.root / "host.json")
    one.write("home/ascend/log/plog/plog-7_20260105100000000.log", record(NO_KERNELS[46:-1]))
    missing = "the 910b operator package is missing"
    assert missing in advice("explain", "--host", saved, log, PATH="")
    assert missing in advice("explain", f"--host={saved}", log, PATH="")
    assert missing in advice("explain", "--latest")
    assert missing in advice("run", "-o", "-", "--", "/bin/sh", "-c", f"/bin/cat {log} >&2; exit 1")
    assert missing not in advice("explain", log)
    assert missing not in advice("explain", log, "--host", "mistyped")
