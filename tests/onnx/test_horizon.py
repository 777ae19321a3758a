"""`check --march`."""

import pytest
from models import RELU, build, check, ids, only

from logscope.errors import UsageError
from logscope.knowledge.tables import table

# Reconstructed from a J6E user's question.
FORUM = """g (float[1,2,2,2] x, float[2] s, int64[1,2,2,2] i, int64[1,4] at, float[1] u,
             float[1,1,2,2,2] x5, int64[1,1,2,2,2] i5) => (float[1,2,2,2] y) <int64[8] pads = {0,0,0,0,0,0,0,0}> {
    [pad] a = Pad(x, pads)
    [relu] b = Relu(a)
    [norm] c = BatchNormalization(b, s, s, s, s)
    [gather] d = GatherElements(c, i)
    [scatter_nd] y = ScatterND(d, at, u)
    [nan] e = IsNaN(y)
    [ScatterElements_1688] f = ScatterElements(x5, i5, x5)
}"""


def places(report):
    return {each.node: each.place for each in report.placements}


def test_the_forum_model_on_nash(tmp_path):
    report = check(build(FORUM, 11), tmp_path, march="nash-e")
    assert [(each.id, each.facts["node"], each.severity) for each in report.findings] == [
        ("horizon-op-refused", "nan", "error"),
        ("horizon-rank-refused", "ScatterElements_1688", "error"),
        ("horizon-dtype-refused", "ScatterElements_1688", "error"),
    ]
    fine = dict.fromkeys(["pad", "relu", "norm", "gather", "scatter_nd"], "supported")
    assert places(report) == fine | {"nan": "unsupported", "ScatterElements_1688": "unsupported"}
    assert report.placements[-1].limits == ["rank 5; the most is 4", "int64 is refused (input 1)"]
    assert report.commands == [f"hb_compile -m {tmp_path}/model.onnx --march nash-e"]


def test_squeezing_leaves_the_dtype_refusal(tmp_path):
    squeezed = FORUM.replace("[1,1,2,2,2]", "[1,2,2,2]").replace("IsNaN", "Abs")
    assert ids(check(build(squeezed, 11), tmp_path, march="nash-m")) == ["horizon-dtype-refused"]
    narrowed = squeezed.replace("int64[1,2,2,2] i5", "int32[1,2,2,2] i5")
    assert check(build(narrowed, 11), tmp_path, march="nash-m").findings == []


@pytest.mark.parametrize(
    ("march", "tensor", "op", "place", "expected"),
    [
        ("bayes-e", "float[1,2,3,4]", "Relu", "bpu", []),
        ("bayes-e", "float[1,2]", "Relu", "unknown", ["horizon-place-unknown"]),
        ("bayes-e", "float[1,2]", "Sigmoid", "bpu", []),
        ("bayes-e", "float[1,2]", "Softmax", "cpu", ["horizon-cpu-expected"]),
        ("bayes-e", "float[2]", "ReduceMax", "cpu", ["horizon-bpu-rank"]),
        ("bayes-e", "float[5000,1,1,1]", "Relu", "cpu", ["horizon-bpu-size"]),
        ("bernoulli2", "double[2]", "Abs", "cpu", ["horizon-cpu-dtype"]),
        ("bayes", "float[2,2]", "Hardmax", "unsupported", ["horizon-op-refused"]),
        ("bayes", "float[2]", "FindMax", "unsupported", ["horizon-op-unlisted"]),
        ("nash-e", "float[2,2]", "Hardmax", "unsupported", ["horizon-op-reported"]),
        ("nash-p", "float[2]", "Abs", "supported", []),
        ("nash-p", "float[2]", "ReduceProd", "cpu", ["horizon-cpu-expected"]),
        ("nash-h", "float[2]", "Abs", "unknown", ["horizon-place-unknown"]),
    ],
)
def test_places(march, tensor, op, place, expected, tmp_path):
    text = f"g ({tensor} x) => ({tensor} x) {{ [n] y = {op}(x) }}"
    for language in ("en", "zh"):
        report = check(build(text, 11), tmp_path, language, march=march)
        assert (places(report), ids(report)) == ({"n": place}, expected)


def test_a_scalar_operand_does_not_count_as_the_rank(tmp_path):
    text = "g (float k, float[2,2] x) => (float[2,2] y) { [n] y = Sub(k, x) }"
    assert places(check(build(text, 11), tmp_path, march="bayes-e")) == {"n": "bpu"}


def test_what_follows_from_constants_is_folded(tmp_path):
    text = """g (float[2] x) => (bool[1] y) {
        [shape] s = Shape(x) [cast] f = Cast<to=1>(s) [nan] y = IsNaN(f) }"""
    report = check(text, tmp_path, march="nash-e")
    assert (set(places(report).values()), report.findings) == ({"folded"}, [])


def test_versions_and_atc_limits_apply_to_their_own_toolchains(tmp_path):
    model = build(RELU.replace("Relu", "Abs"), 19, ir_version=9)
    assert ids(check(model, tmp_path, march="bayes-e")) == ["horizon-opset", "horizon-ir-version"]
    assert (
        only(check(model, tmp_path, march="nash-e", soc="Ascend310P3")).id == "onnx-opset-too-new"
    )


def test_every_march_is_known_and_no_other(tmp_path):
    for march in table("horizon")["marches"]:
        assert list(places(check(RELU, tmp_path, march=march))) == ["act"]
    with pytest.raises(UsageError, match="nash-e"):
        check(RELU, tmp_path, march="j6e")


def test_a_long_table_is_grouped_unless_verbose(tmp_path):
    nodes = " ".join(f"[n{at}] t{at + 1} = Abs(t{at})" for at in range(50))
    report = check(f"g (float[2] t0) => (float[2] t50) {{ {nodes} }}", tmp_path, march="nash-e")
    assert "BPU    Abs  50 nodes" in report.closing("en", verbose=False)
    assert "BPU    Abs  n49" in report.closing("en", verbose=True)
