"""The model or description behind a failure. `atc` here is a script that prints a made-up log."""

import json
import os
import signal

import pytest
from models import CONCAT, save
from running import reported
from support import explain, run

from logscope.running.atc import with_atc_sources

MODEL_LOG = (
    "E89999: op[/Concat_3], the input shape dims should be equal except merge axis,"
    "shapes:[[1, ], [1, 1, ], ]axis:0[FUNC:ConcatInferShapeCommon][FILE:a.cc][LINE:1]\n"
)
OP_LOG = (
    "EZ9999: Call InferShapeAndType for node:Relu(Relu) failed[FUNC:Infer][FILE:a.cc][LINE:1]\n"
)
TENSOR = {"format": "ND", "shape": [8], "type": "float16"}


@pytest.fixture
def description(tmp_path):
    path = tmp_path / "op.json"
    path.write_text(json.dumps([{"op": "Relu", "input_desc": [TENSOR], "output_desc": [TENSOR]}]))
    return path


def under_atc(folder, log, *arguments):
    (atc := folder / "atc").write_text(f"#!/bin/sh\ncat <<'END'\n{log}END\nexit 255\n")
    atc.chmod(0o755)
    status, report = reported(folder, [atc, *arguments])
    assert status == 255
    return report


def test_run_finds_the_node_in_atcs_model(tmp_path):
    report = under_atc(tmp_path, MODEL_LOG, "--framework=5", f"--model={save(CONCAT, tmp_path)}")
    assert report["findings"][0]["facts"]["onnx_node"] == "/Concat_3"


def test_run_draws_atcs_description(tmp_path, description):
    report = under_atc(tmp_path, OP_LOG, "--singleop", description, "--output", "out")
    assert "float16[8]" in report["findings"][0]["figure"][-1]


@pytest.mark.parametrize(
    "failure", [lambda *_: 1 / 0, lambda *_: os.kill(os.getpid(), signal.SIGKILL)]
)
def test_a_failure_in_the_model_reader_leaves_the_plain_report(monkeypatch, failure):
    monkeypatch.setattr("logscope.running.atc.attach_sources", failure)
    report = explain(MODEL_LOG)
    assert with_atc_sources(report, ["atc", "--model=net.onnx"], "en") is report


def test_a_missing_file_or_another_program_leaves_the_plain_report(description):
    report = explain(OP_LOG)
    for line in (["atc", "--singleop=none.json"], ["make", f"--singleop={description}"]):
        assert with_atc_sources(report, line, "en") is report


def test_explain_takes_both_and_says_what_it_cannot_read(tmp_path, description):
    model = save(CONCAT, tmp_path)
    assert explain(MODEL_LOG, model=model).findings[0].facts["onnx_node"] == "/Concat_3"
    assert explain(OP_LOG, singleop=description).findings[0].figure
    done = run("explain", "--singleop", description, "--model", "none.onnx", stdin=OP_LOG)
    assert (done.returncode, "float16[8]" in done.stdout) == (1, True)
    assert "not read: none.onnx" in done.stderr
    assert (
        run("explain", "--singleop", description, "-o", description, stdin=OP_LOG).returncode == 2
    )


def test_explain_says_when_onnx_is_missing(monkeypatch):
    monkeypatch.setattr("logscope.onnx.find_spec", lambda _: None)
    report = explain(MODEL_LOG, model="net.onnx")
    assert report.findings == explain(MODEL_LOG).findings
    assert "onnx" in report.notices[0]
