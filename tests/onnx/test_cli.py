"""`logscope check model.onnx`, as a user runs it."""

import json
import re

from models import CONCAT, RELU, build, save, with_external_weights
from support import ROOT, run


def test_the_output_ends_with_a_command_on_one_line(tmp_path):
    path = save(RELU, tmp_path)
    done = run("check", path, "--soc_version=Ascend310P3", "--input_shape=x:1,3")
    assert done.returncode == 0
    assert re.fullmatch(r"  atc --model=\S+ --framework=5 .*x:1,3", done.stdout.splitlines()[-1])


def test_json_holds_the_places_and_nothing_follows_it(tmp_path):
    done = run("check", save(RELU, tmp_path), "--march", "nash-e", "--format", "json")
    [placement] = json.loads(done.stdout)["placements"]
    assert placement == {"node": "act", "op_type": "Relu", "place": "supported", "limits": []}


def test_redaction_reaches_the_command_and_the_places(tmp_path):
    (tmp_path / "home/lwang7").mkdir(parents=True)
    path = save(RELU, tmp_path / "home/lwang7")
    for chosen in ("text", "json"):
        shown = run("check", path, "--march=nash-e", "--redact", "--format", chosen).stdout
        assert ("hb_compile -m" in shown, "lwang7" in shown) == (True, False)


def test_names_from_the_model_stay_text(tmp_path):
    model = build(CONCAT)
    for node in model.graph.node:
        node.name += "\x1b]0;title\x07"
    done = run("check", save(model, tmp_path), "--march", "nash-e", "--lang", "zh")
    assert (done.returncode, "/Concat_3?" in done.stdout, "\x1b" in done.stdout) == (1, True, False)


def test_the_manual_shows_real_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(CONCAT, tmp_path)
    shown = re.search(r"```text\n(.*?)```", (ROOT / "docs/onnx.md").read_text("utf-8"), re.DOTALL)
    assert shown[1] in run("check", "model.onnx").stdout


def test_a_description_is_never_written_over_the_weights(tmp_path):
    path = with_external_weights(tmp_path)
    weights = (tmp_path / "w.bin").read_bytes()
    done = run("singleop", path, "--all", "-o", tmp_path / "w.bin")
    assert (done.returncode, (tmp_path / "w.bin").read_bytes()) == (2, weights)


def test_the_verdict_speaks_of_a_file_and_no_empty_excerpt_is_drawn(tmp_path):
    path = save(build(RELU, opset=21), tmp_path)
    shown = run("check", path).stdout
    assert "\ncheck failed: 1 error\n" in shown
    assert " |" not in shown
    assert (
        "检查未通过：1 个错误"
        in run("check", path, "--lang=zh", "--redact", "--format=markdown").stdout
    )
    assert "no error found in the file" in run("check", save(RELU, tmp_path)).stdout
    assert "the file could not be read" in run("check", tmp_path / "absent.json").stdout
