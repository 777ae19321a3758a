"""--fix, --flatten and --extract."""

from pathlib import Path

import numpy
import onnx
import pytest
from models import (
    BRANCHES,
    CONCAT,
    RELU,
    build,
    ids,
    minus_one_dims,
    outputs,
    save,
    with_external_weights,
)

from logscope.errors import UsageError
from logscope.onnx import ModelOptions, check_model

X = numpy.arange(-6, 6, dtype=numpy.float32).reshape(2, 6)
UNUSED = ', "ai.onnx.ml": 2, "com.microsoft": 1'


def write(path, **options):
    """The report, and the new file, which must pass the full checker if a repair made it."""
    before, output = Path(path).read_bytes(), str(Path(path).with_name("new.onnx"))
    report = check_model(path, "en", ModelOptions(output=output, **options))
    assert Path(path).read_bytes() == before
    if "extract" not in options and Path(output).exists():
        onnx.checker.check_model(output, full_check=True)
    return report, output


def names(path):
    return [node.name for node in onnx.load(path, load_external_data=False).graph.node]


@pytest.mark.parametrize(
    ("model", "fault", "feeds"),
    [
        (build(RELU, imports=UNUSED), "onnx-several-imports", {"x": X[1:, :3]}),
        (build("g (float[2,6] x) => (float[2,6] y) { [x] a = Neg(x) b = Abs(a) [Abs_0] c = Exp(b) y = Abs(c) }"), "onnx-duplicate-names", {"x": X}),
        (build("g (float[2,6] x) => (float[2,6] y) { y = Relu(a) a = Neg(x) }"), "onnx-nodes-unsorted", {"x": X}),
        (build("g (float[2,6] x) => (float[9,6] y) <float[3,6] a> { a = Neg(x) y = Relu(a) }"), "onnx-annotations-stale", {"x": X}),
        (build("g (float[2,6] x) => (float[] y) { y = Relu(x) }"), "onnx-checker-objects", {"x": X}),
        (build(BRANCHES % "a = Relu(t) t = Neg(x)"), "onnx-nodes-unsorted", None),
        (build("g (float[2,6] x) => (float[2,6] y) { [n] a = Neg(x) [n] b = Abs(a) [n_1] y = Exp(b) }"), "onnx-duplicate-names", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_fix_mends_the_fault_and_keeps_the_outputs(model, fault, feeds, tmp_path):
    path = save(model, tmp_path)
    assert ids(check_model(path, "en", ModelOptions())) == [fault]
    report, fixed = write(path, fix=True)
    assert (report.findings, len(report.notices)) == ([], 2)
    assert f"--model={fixed}" in report.commands[0]
    if feeds:  # ONNX Runtime does not load the others until they are mended
        numpy.testing.assert_array_equal(outputs(path, **feeds), outputs(fixed, **feeds))


def test_renaming_leaves_the_first_holder_and_other_names_alone(tmp_path):
    text = "g (float[2,6] x) => (float[2,6] y) { [n] a = Neg(x) [n] b = Abs(a) [n_1] y = Neg(b) }"
    _, fixed = write(save(text, tmp_path), fix=True)
    assert names(fixed) == ["n", "n_2", "n_1"]
    numpy.testing.assert_array_equal(outputs(fixed, x=X)[0], -abs(X))


def test_fix_keeps_large_and_external_weights(tmp_path):
    path, x = with_external_weights(tmp_path, UNUSED), numpy.ones((2, 64), numpy.float32)
    inline = save(onnx.load(path), tmp_path, "inline.onnx")
    for model in (path, inline):
        _, fixed = write(model, fix=True)
        assert len(onnx.load(fixed).opset_import) == 1
        numpy.testing.assert_array_equal(outputs(path, x=x), outputs(fixed, x=x))


def test_fix_does_not_part_a_model_from_its_weights_or_overwrite_either(tmp_path):
    path = with_external_weights(tmp_path)
    (tmp_path / "other").mkdir()
    refusals = {
        "other/new.onnx": "beside it",
        "w.bin": "never overwrites",
        "model.onnx": "never overwrites",
    }
    for output, reason in refusals.items():
        with pytest.raises(UsageError, match=reason):
            check_model(path, "en", ModelOptions(fix=True, output=str(tmp_path / output)))
    (tmp_path / "w.bin").unlink()
    report, fixed = write(path, fix=True)
    assert (ids(report), Path(fixed).exists()) == (["onnx-weights-absent"], False)


def test_fix_does_not_write_input_shapes_into_the_model(tmp_path):
    text = "g (float[n,6] x) => (float[] y) { y = Relu(x) }"
    _, fixed = write(save(text, tmp_path), fix=True, input_shape="x:1,6")
    assert outputs(fixed, x=X)[0].shape == (2, 6)
    assert onnx.load(fixed).graph.output[0].type.tensor_type.shape.dim[0].dim_param == "n"


def test_fix_does_not_guess(tmp_path):
    report, fixed = write(save(CONCAT, tmp_path), fix=True)
    assert (ids(report), Path(fixed).exists()) == (["onnx-concat-ranks"], False)
    assert report.notices[0].startswith("Did not write")


def test_flatten_applies_the_guess_to_the_named_node(tmp_path):
    report, fixed = write(save(CONCAT, tmp_path), flatten="/Concat_3")
    assert report.findings == []
    assert "from [1,1] to [1]. This is a guess" in report.notices[0]
    numpy.testing.assert_array_equal(outputs(fixed, x=X)[0], X)


def test_flatten_reaches_into_a_subgraph(tmp_path):
    text = (BRANCHES % "[join] a = Concat<axis=0>(x, w)").replace("[1,2] w", "[1,1] w")
    _, fixed = write(save(text, tmp_path), flatten="join")
    [y] = outputs(fixed, c=numpy.array(True), x=X[0, :2], w=X[:1, :1])
    assert y.tolist() == [-6, -5, -6]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fix": True}, "name it with -o"),
        ({"output": "new.onnx"}, "-o needs"),
        ({"fix": True, "extract": "join", "output": "new.onnx"}, "cannot be combined"),
        ({"flatten": "join", "output": "new.onnx"}, "each hold one element"),
        ({"flatten": "other", "output": "new.onnx"}, "needs a Concat"),
        ({"extract": "chose", "output": "new.onnx"}, "did you mean `choose`"),
    ],
)
def test_requests_that_cannot_be_met(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = save(BRANCHES % "[join] a = Concat<axis=0>(x, w)", tmp_path)
    with pytest.raises(UsageError, match=message):
        check_model(path, "en", ModelOptions(**options))
    assert not Path("new.onnx").exists()


def test_an_extract_fails_the_same_way(tmp_path):
    text = CONCAT.replace(
        '["/Shape"] dims = Shape(x)', '[act] r = Relu(x) ["/Shape"] dims = Shape(r)'
    )
    report, small = write(save(text, tmp_path), extract="/Concat_3")
    assert names(small) == ["/Shape", "/Gather", "/Unsqueeze_7", "/Cast", "/Concat_3"]
    assert ids(report) == ["onnx-concat-ranks"]
    onnx.checker.check_model(small)


def test_an_extract_computes_what_the_node_did(tmp_path):
    text = """g (float[n,6] x) => (float[n,6] y) <float[1] k = {3}> {
        [a] a = Neg(x) [b] b = Mul(a, k) [c] y = Relu(b) }"""
    report, small = write(
        save(text, tmp_path), extract="b_ascend_mbatch_batch_1", input_shape="x:2,6"
    )
    assert (names(small), report.findings) == (["b"], [])
    numpy.testing.assert_array_equal(outputs(small, a=X)[0], 3 * X)


@pytest.mark.parametrize(("node", "inputs"), [("inner", ["x"]), ("choose", ["c", "x"])])
def test_extracts_from_and_with_subgraphs(node, inputs, tmp_path):
    _, small = write(save(BRANCHES % "[inner] a = Relu(x)", tmp_path), extract=node)
    onnx.checker.check_model(small, full_check=True)
    assert (names(small), [each.name for each in onnx.load(small).graph.input]) == ([node], inputs)


def test_an_extract_of_constants_still_has_an_input(tmp_path):
    text = """g (float[2] x) => (float[2] y) <float[2] k = {1, 2}> {
        c = Constant<value=float[2]{3, 4}>() [sum] s = Add(c, k) y = Mul(x, s) }"""
    report, small = write(save(text, tmp_path), extract="sum")
    assert report.findings == []
    assert outputs(small, c=X[0, :2])[0].tolist() == [-5, -3]


def test_names_that_are_not_utf8_are_checked_but_not_written(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(build(CONCAT).SerializeToString().replace(b"target", "张量名".encode("gbk")))
    assert "onnx-concat-ranks" in ids(check_model(str(path), "en", ModelOptions()))
    with pytest.raises(UsageError, match="not UTF-8"):
        write(str(path), extract="/Concat_3")


def test_external_weights_become_inputs_of_an_extract(tmp_path):
    _, small = write(with_external_weights(tmp_path), extract="mix")
    (tmp_path / "w.bin").unlink()
    onnx.checker.check_model(small, full_check=True)
    assert [each.name for each in onnx.load(small).graph.input] == ["x", "w"]


def test_sizes_of_minus_one_stay_open(tmp_path):
    path = save(minus_one_dims(), tmp_path)
    report, output = write(path, fix=True)
    assert "open dimensions" in report.notices[0]
    x = numpy.arange(24, dtype=numpy.float32).reshape(2, 3, 4)
    numpy.testing.assert_array_equal(outputs(output, x=x), outputs(path, x=x))
    assert not onnx.load(output).graph.value_info[0].type.tensor_type.shape.dim[0].dim_value
