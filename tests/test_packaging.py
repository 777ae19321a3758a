import os
import re
import subprocess
import sys
import zipfile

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


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readmes_commands_run(readme, tmp_path):
    (tmp_path / "fixtures").symlink_to(FIXTURES)
    commands = re.findall(r"(?m)^logscope [a-z]+ .*#.*", (ROOT / readme).read_text("utf-8"))
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"PATH": path, "LOGSCOPE_HOST_ROOT": str(tmp_path)},
        "capture_output": True,
    }
    done = [subprocess.run(line, shell=True, **options) for line in commands]
    assert [one.returncode for one in done] == [1, 1, 0, 0, 1, 0, 1, 0, 0]
    assert b"torch_npu" in done[4].stderr


def test_links_between_the_docs_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), (page, link)
