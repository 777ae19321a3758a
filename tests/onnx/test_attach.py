"""`explain --model`. The logs are reconstructed from ATC's message formats."""

import sys

import pytest
from models import BRANCHES, CONCAT, save
from rich.cells import cell_len
from support import explain

from logscope.onnx import attach_model

NET = """g (float[2,3] x) => (float[2,3] y) <float[1] bias = {1}> {
    ["/fc/Gemm"] a = Neg(x) ["/fc/Gemm_1"] b = Add(a, bias) [Conv_1] c = Neg(b) y = Relu(c) }"""


def concat_log(node):
    return (
        f"E89999: op[{node}], the input shape dims should be equal except merge axis,"
        "shapes:[[1, ], [1, 1, ], ]axis:0[FUNC:ConcatInferShapeCommon][FILE:a.cc][LINE:1]\n"
    )


def attached(log, model, folder, language="en", **options):
    report = explain(log, lang=language)
    return attach_model(report, save(model, folder), language, **options).findings[0]


def test_the_odd_input_is_traced_to_its_unsqueeze(tmp_path):
    finding = attached(concat_log("/Concat_3"), CONCAT, tmp_path)
    assert finding.figure == [
        " in 0   int64[1]    <-  weight rest",
        "!in 1   int64[1,1]  <-  /Cast (Cast)",
        " ==> /Concat_3 (Concat)",
        " out 0  ?           ->  /Reshape (Reshape)",
        "",
        " input 1, traced back:",
        "  int64[1,1]  <-  /Cast (Cast)",
        "  int64[1,1]  <-  /Unsqueeze_7 (Unsqueeze)",
        "  int64[1]    <-  /Gather (Gather)",
        "  int64[2]    <-  /Shape (Shape)",
    ]
    assert (
        "extra rank at `/Unsqueeze_7` (Unsqueeze), which turns [1] into [1,1]" in finding.notes[0]
    )
    assert "--flatten /Concat_3" in finding.fixes[-1]
    assert finding.location.line == 1


def test_a_scalar_given_as_a_vector_is_suspected_and_then_shown(tmp_path):
    text = """g (int64 n, int64[1] m) => (int64[2] y) <int64[1] axes = {0}> {
        [lift] u = Unsqueeze(n, axes) [join] y = Concat<axis=0>(m, u) }"""
    assert "has `n:1`" in attached(concat_log("join"), text, tmp_path).notes[-1]
    shown = attached(concat_log("join"), text, tmp_path, input_shape="n:1;m:1")
    assert shown.facts["source"] == "lift"


@pytest.mark.parametrize(
    ("logged", "node"),
    [
        ("/fc/Gemm_1", "/fc/Gemm_1"),
        ("/fc/Gemm_ascend_mbatch_batch_2", "/fc/Gemm"),
        ("PartitionedCall_/fc/Gemm_add_4", "/fc/Gemm"),
        ("PartitionedCall_/fc/Gemm_1_MatMul_V2_4_ascend_mbatch_batch_0", "/fc/Gemm_1"),
        ("Relu_0", "Relu_0"),
        ("bias_Initializer_0", "/fc/Gemm_1"),
        ("/fc/Gemm:0:a", "/fc/Gemm"),
        ("Conv_1/fc/Gemm_1", "/fc/Gemm_1"),
        ("/fc/Gemm_1/fc/Relu", "/fc/Gemm_1"),
        ("Conv_12", None),
        ("/fc/Gemm_7", None),
        ("/head/fc/Gemm", None),
        ("trans_TransData_3", None),
    ],
)
def test_renaming_is_undone(logged, node, tmp_path):
    finding = attached(concat_log(logged), NET, tmp_path)
    assert (finding.facts.get("onnx_node"), bool(finding.figure)) == (node, bool(node))
    assert bool(finding.notes) == (logged != node)


def test_a_node_in_a_subgraph(tmp_path):
    finding = attached(concat_log("choose_1_else_branch/other"), BRANCHES % "a = Relu(x)", tmp_path)
    assert finding.figure[0] == " in 0   float32[2]  <-  graph input x"


def test_a_log_that_names_only_the_type(tmp_path):
    log = "E16002: No ONNX parser is registered for optype [ai.onnx::13::FindMax].\n"
    finding = attached(log, BRANCHES % "[top] a = FindMax(x)", tmp_path)
    assert finding.facts["onnx_node"] == "choose_0_then_branch/top"


def test_of_several_concats_only_one_that_misfits_is_drawn(tmp_path):
    log = "E89999: the input shape dims should be equal except merge axis\n"
    two = CONCAT.replace('["/Shape"]', 'twice = Concat<axis = 0>(x, x) ["/Shape"]')
    assert attached(log, two, tmp_path).facts["onnx_node"] == "/Concat_3"
    assert attached(log, two.replace("(rest, odd)", "(rest, size)"), tmp_path).figure == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_long_names_and_trails_fit_the_screen(language, tmp_path):
    casts = " ".join(f'["{"/编码器" * 30}/{at}"] t{at + 1} = Neg(t{at})' for at in range(20))
    text = CONCAT.replace("lifted = Unsqueeze(size, axes)", f"t0 = Unsqueeze(size, axes) {casts}")
    finding = attached(
        concat_log("/Concat_3"), text.replace("(lifted)", "(t20)"), tmp_path, language
    )
    assert max(map(cell_len, finding.figure)) <= 74
    assert len(finding.figure) <= 12
    assert any("/Unsqueeze_7" in row for row in finding.figure)


def test_the_diagnosis_stands_without_the_model(tmp_path, monkeypatch):
    report = explain(concat_log("/Concat_3"))
    absent = attach_model(report, str(tmp_path / "absent.onnx"), "en")
    assert (absent.findings, absent.inputs[-1].unread) == (report.findings, True)
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "pip install" in attach_model(report, "model.onnx", "en").notices[-1]


def test_a_scalar_that_the_command_gave_a_shape_is_named(tmp_path):
    model = """g (int64 n) => (int64[2] y) <int64[1] axes = {0}, int64[1] rest = {-1}> {
        [lift] lifted = Unsqueeze(n, axes) [join] y = Concat<axis = 0>(rest, lifted) }"""
    finding = attached(concat_log("join"), model, tmp_path, input_shape="n:1")
    assert "gives the scalar `n` a shape, which may be the cause. Write `n:`" in finding.fixes[-2]
