"""`check --op`."""

import json

import pytest
from models import ids
from support import run

from logscope.knowledge.tables import table
from logscope.onnx import ModelOptions
from logscope.onnx.op_support import check_op


@pytest.mark.parametrize(
    ("op", "options", "said", "found", "status"),
    [
        ("maxpool", {}, "refused when `storage_order` is 1", [], 0),
        ("ai.onnx::11::Relu", {}, "a parser for Relu", [], 0),
        ("NonZero", {"soc": "Ascend310B4"}, "fixed shapes only", [], 0),
        ("NoSuchOp", {}, "", ["op-no-known-parser"], 0),
        ("Abs", {"march": "bayes-e"}, "on the BPU at rank 1-10", [], 0),
        ("IsNaN", {"march": "nash-e"}, "unsupported", ["op-refused"], 1),
        ("Einsum", {"march": "nash-p"}, "third party", ["op-reported-unsupported"], 0),
        ("Abs", {"march": "nash-h"}, "unknown", ["op-place-unknown"], 0),
    ],
)
def test_answers(op, options, said, found, status):
    report = check_op(op, "en", ModelOptions(**options))
    assert said in "\n".join(report.summary("en"))
    assert (ids(report), report.exit_status) == (found, status)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_refusal_has_words(language):
    for refusal in table("onnx-refusals")["refusals"]:
        rows = check_op(refusal["op"], language, ModelOptions()).rows
        assert len(rows) > 1, refusal
        assert "?" not in "".join(rows)


def test_from_the_shell():
    done = run("check", "--op", "Mish", "--format", "json")
    assert 18 in json.loads(done.stdout)["op"]["opsets"]
    assert run("check", "--op", "Relu", "model.onnx").returncode == 2
