"""The repairs that are verified by a run: --opset, --cut, --cast and --open-batch."""

from pathlib import Path

import numpy
import onnx
import pytest
from models import build, ids, outputs, save, with_external_weights

from logscope.errors import UsageError
from logscope.onnx import ModelOptions, check_model

X = numpy.random.default_rng(5).normal(size=(1, 4, 2, 2)).astype(numpy.float32)


def rewrite(model, folder, **options):
    path = model if isinstance(model, Path) else Path(save(model, folder))
    before, new = path.read_bytes(), str(folder / "new.onnx")
    report = check_model(str(path), "en", ModelOptions(output=new, **options))
    assert path.read_bytes() == before
    return report, str(path), new


def graph(body, result="?,?,?,?", weights=""):
    return f"g (float[1,4,2,2] x) => (float[{result}] y) {weights} {{ {body} }}"


@pytest.mark.parametrize(
    ("body", "weights", "old", "new"),
    [
        ("y = Gelu(x)", "", 20, 18),
        ("y = ReduceMean(x, axes)", "<int64[1] axes = {1}>", 21, 11),
        ("y, z = Split<axis = 1>(x, parts)", "<int64[2] parts = {1, 3}>", 17, 11),
        ("y, z = Split<axis = 1, num_outputs = 2>(x)", "", 18, 13),
        ("s = Softmax<axis = 1>(x) y = Resize(s, , k)", "<float[4] k = {1, 1, 2, 2}>", 17, 11),
        ("y = HardSwish(x)", "", 14, 11),
        ("y = LayerNormalization(x, k)", "<float[2] k = {2, 3}>", 17, 13),
        ("y = Relu(x)", "", 7, 11),
    ],
)
def test_another_opset_gives_the_same_results(body, weights, old, new, tmp_path):
    model = build(graph(body, weights=weights), old, ir_version=10)
    report, path, fixed = rewrite(model, tmp_path, opset=new)
    written = onnx.load(fixed)
    assert (written.opset_import[0].version, report.errors) == (new, [])
    assert written.ir_version <= 8
    numpy.testing.assert_allclose(outputs(fixed, x=X), outputs(path, x=X), atol=1e-5)


@pytest.mark.parametrize(("options", "opset"), [({}, 18), ({"march": "bayes-e"}, 11)])
def test_fix_lowers_the_opset_to_what_the_toolchain_takes(options, opset, tmp_path):
    model = build(graph("y = Abs(x)"), 21, ir_version=10)
    report, _, fixed = rewrite(model, tmp_path, fix=True, **options)
    assert (onnx.load(fixed).opset_import[0].version, report.errors) == (opset, [])


def test_an_opset_that_cannot_hold_the_model(tmp_path):
    model = build(graph("y = Trilu(x)"), 20, ir_version=9)
    with pytest.raises(UsageError, match="did not write"):
        rewrite(model, tmp_path, opset=11)
    assert not (tmp_path / "new.onnx").exists()
    report, _, fixed = rewrite(model, tmp_path, fix=True, march="bayes-e")
    assert onnx.load(fixed).opset_import[0].version == 20
    assert any("was not lowered" in notice for notice in report.notices)


def test_a_cut_keeps_what_the_rest_needs(tmp_path):
    body = "a = Relu(x) b = Neg(x) [pick] c = Mul(a, k) y = Add(c, b)"
    report, _, fixed = rewrite(graph(body, weights="<float[1] k = {2}>"), tmp_path, cut="pick")
    cut = onnx.load(fixed).graph
    assert ([end.name for end in cut.output], len(cut.initializer)) == (["a", "b"], 0)
    numpy.testing.assert_array_equal(outputs(fixed, x=X), [numpy.maximum(X, 0), -X])
    assert report.findings == []


def test_a_cut_before_an_operator_that_nothing_runs_says_so(tmp_path):
    model = build(graph("a = Relu(x) [own] y = my.Op(a)"), imports=', "my": 1')
    report, _, _ = rewrite(model, tmp_path, cut="own")
    assert any("not compared" in notice for notice in report.notices)
    assert report.findings == []


def test_a_cast_changes_the_node_and_not_its_ends(tmp_path):
    text = "g (int64[3] x) => (int64[3] y) { [n] y = Add(x, x) }"
    _, _, fixed = rewrite(text, tmp_path, casts=("n=int32",))
    assert [node.op_type for node in onnx.load(fixed).graph.node] == ["Cast", "Cast", "Add", "Cast"]
    [y] = outputs(fixed, x=numpy.arange(3))
    assert (y.dtype, y.tolist()) == (numpy.int64, [0, 2, 4])


def test_a_cast_that_changes_results_is_not_written(tmp_path):
    text = "g (int64[3] x) => (int64[3] y) <int64 k = {5000000000}> { y = Add(x, k) }"
    with pytest.raises(UsageError, match="other results"):
        rewrite(text, tmp_path, casts=("Add=int32",))
    assert not (tmp_path / "new.onnx").exists()


def test_a_built_in_batch_is_opened(tmp_path):
    weights = "<int64[4] big = {1,4,4,4}, int64[3] heads = {2,2,16}, int64[2] flat = {1,-1}>"
    body = "r = Resize(x, , , big) h = Reshape(r, heads) s = Softmax(h) y = Reshape(s, flat)"
    report, path, fixed = rewrite(graph(body, "1,64", weights), tmp_path, open_batch=True)
    samples = [X, -X, 2 * X]
    expected = numpy.concatenate([outputs(path, x=x)[0] for x in samples])
    numpy.testing.assert_allclose(outputs(fixed, x=numpy.concatenate(samples))[0], expected, 1e-5)
    assert ids(report) == []


def test_a_batch_whose_samples_would_mix_stays_closed(tmp_path):
    with pytest.raises(UsageError, match="other results"):
        rewrite(graph("y = Softmax<axis = 0>(x)"), tmp_path, open_batch=True)


def test_external_weights_are_found_for_the_run(tmp_path):
    _, path, fixed = rewrite(Path(with_external_weights(tmp_path)), tmp_path, opset=11)
    x = numpy.ones((2, 64), numpy.float32)
    numpy.testing.assert_array_equal(outputs(fixed, x=x), outputs(path, x=x))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"casts": ("n",)}, "NODE=DTYPE"),
        ({"casts": ("n=float32",)}, "no input"),
        ({"cut": "n"}, "nothing is computed"),
        ({"cut": "m"}, "no node"),
        ({"opset": 0}, "from 7"),
    ],
)
def test_a_bad_request(options, said, tmp_path):
    with pytest.raises(UsageError, match=said):
        rewrite(graph("[n] y = Relu(x)"), tmp_path, **options)
