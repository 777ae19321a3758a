import os
import re
import shutil
import subprocess
import sys
import zipfile

import numpy
import onnx
import pytest
from support import FIXTURES, ROOT, run


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("ascend_logscope-*-py3-none-any.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    script = (
        "import sys, logscope, logscope.places as places;"
        "print(places.PATTERNS, logscope.explain(sys.argv[1]).findings[0].id)"
    )
    done = subprocess.check_output(
        [sys.executable, "-c", script, FIXTURES / "loader.log"], cwd=tmp_path / "site", text=True
    )
    assert done.split() == [str(tmp_path / "site/logscope/patterns"), "library-not-found"]
    assert sum(name.endswith("parsed.bin") for name in zipfile.ZipFile(wheel).namelist()) == 5


def test_the_python_example_in_the_docs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/json-and-python.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "4 ATC has no parser for `FindMax` (opset 11)\n"


@pytest.mark.parametrize(("readme", "language"), [("README.md", "en"), ("README.zh.md", "zh")])
def test_the_readme_shows_real_output(readme, language, monkeypatch):
    monkeypatch.chdir(ROOT)
    shown = re.search(r"```text\n(.*?)```", (ROOT / readme).read_text("utf-8"), re.DOTALL)[1]
    assert shown == run("explain", "fixtures/atc-no-parser.log", "--lang", language).stdout


def test_the_readmes_commands_run(tmp_path):
    commands, in_chinese = (
        re.findall(r"(?m)^(logscope [a-z]+.*?) +#", (ROOT / readme).read_text("utf-8"))
        for readme in ("README.md", "README.zh.md")
    )
    assert commands == in_chinese
    for name, log in {
        "atc.log": "atc-no-parser.log",
        "node1/plog-5120_20260309213000000.log": "plog-op-model.log",
        "train.log": "python-keyerror.log",
        "ci.log": "loader.log",
        "green.log": "healthy-ci.log",
        "dmesg.txt": "healthy-ci.log",
        "ci-logs/a.log": "loader.log",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(FIXTURES / log, tmp_path / name)
    (tmp_path / "job.sh").write_text("#!/bin/sh\nexit 3\n")
    (tmp_path / "job.sh").chmod(0o755)
    model = (
        '<ir_version: 8, opset_import: ["": 11]> g (float[1,4] x) => (float[1,4] y) {y = Relu(x)}'
    )
    onnx.save(onnx.parser.parse_model(model), tmp_path / "net.onnx")
    (tmp_path / "result").mkdir()
    for name in ("x.bin", "result/x_0.bin"):
        numpy.arange(4, dtype="float32").tofile(tmp_path / name)
    variables = {
        "PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}",
        "LOGSCOPE_HOST_ROOT": str(tmp_path),
        "ASCEND_PROCESS_LOG_PATH": str(tmp_path / "node1"),
    }
    rest = "--framework=5 --output=net --soc_version=Ascend310P3"
    # Those that wait for a user are tested in a terminal, elsewhere.
    lines = [line.replace("...", rest) for line in commands if not re.search("view|follow", line)]
    lines = [f"{line} --latest" if len(line.split()) == 2 and "doctor" not in line else line for line in lines]  # fmt: skip
    done = [
        subprocess.run(line, shell=True, cwd=tmp_path, env=os.environ | variables, capture_output=True)
        for line in lines
    ]  # fmt: skip
    assert [one.returncode for one in done] == [1, 0, 0, 1, 1, 1, 0, 3, 1, 1, 0, 0, 0]


def test_links_between_the_docs_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), (page, link)
