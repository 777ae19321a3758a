"""An ONNX model as the reference. The outputs and dumps are worked out here, with NumPy."""

import numpy as np
import onnx
import pytest
from arrays import ids, noise, rounded, why_unread, write
from onnx import TensorProto, helper, numpy_helper

import logscope

X, W, BIAS = noise(1, 3, 4, 5), noise(3, 1, 1, seed=1), noise(3, 1, 1, seed=2)


def model(path, nodes, outputs, weights, inputs=None, **saving):
    graph = helper.make_graph(
        [helper.make_node(op, reads, [name], f"/net/{name}") for op, reads, name in nodes],
        "net",
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
            for name, shape in (inputs or {"x": X.shape}).items()
        ],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(np.float32(array), name) for name, array in weights.items()],
    )
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(proto, path, **saving)
    return path


CHAIN = [
    ("Mul", ["x", "w"], "mul"),
    ("Add", ["mul", "bias"], "add"),
    ("Tanh", ["add"], "tanh"),
    ("Neg", ["tanh"], "neg"),
]


def layers(x=X, **replaced):
    steps = {"mul": lambda v: v * W, "add": lambda v: v + BIAS, "tanh": np.tanh, "neg": np.negative}
    values = {}
    for name, step in steps.items():
        x = values[name] = rounded(replaced.get(name, step)(x))
    return values


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def compare(tmp_path):
    def compare(files, shape=X.shape, outputs=("neg",), given=None, **options):
        if not (tmp_path / "m.onnx").exists():
            model("m.onnx", CHAIN, outputs, {"w": W, "bias": BIAS}, {"x": shape})
        given = given or {"x.bin": X}
        for name, array in (given | {f"out/{n}": a for n, a in files.items()}).items():
            write(tmp_path / name, array)
        return logscope.compare("m.onnx", "out", **{"inputs": list(given), **options})

    return compare


def test_outputs_in_order_and_out_of_it(compare):
    neg, add = layers()["neg"], layers()["add"]
    report = compare({"x_0.bin": neg, "x_1.bin": add}, outputs=("neg", "add"))
    assert [(one.name, one.state) for one in report.tensors] == [
        ("neg", "float16-rounding"),
        ("add", "float16-rounding"),
    ]
    assert ids(compare({"x_0.bin": add, "x_1.bin": neg})) == ["order"]


def test_external_weights_are_found_listed_and_missed(compare, tmp_path):
    saving = {"save_as_external_data": True, "location": "m.data", "size_threshold": 0}
    model("m.onnx", CHAIN, ["neg"], {"w": W, "bias": BIAS}, **saving)
    report = compare({"x_0.bin": layers()["neg"]})
    assert report.status == "ok"
    assert "m.data" in [entry.file for entry in report.inputs]
    (tmp_path / "m.data").unlink()
    assert "m.data" in why_unread(compare({}))


def test_one_open_dimension_is_worked_out(compare):
    assert compare({"x_0.bin": layers()["neg"]}, shape=[-1, 3, 4, 5]).status == "ok"


def test_several_open_dimensions_are_not_guessed(compare):
    report = compare({"x_0.bin": layers()["neg"]}, shape=["n", 3, "h", "w"])
    assert (report.status, "--input-shape" in why_unread(report)) == ("unread", True)
    assert compare({}, input_shape="x:1,3,4,5").status == "ok"
    assert compare({}, given={"x.npy": X}).status == "ok"
    with pytest.raises(logscope.UsageError, match="does not fit"):
        compare({}, input_shape="x:1,4,3,5")


def test_one_sample_of_a_fixed_batch(compare):
    report = compare({"x_0.bin": layers()["neg"]}, shape=[4, 3, 4, 5])
    assert (ids(report), report.status) == ([], "ok")


@pytest.mark.parametrize(
    "given",
    [{"x.bin": X.astype("f2")}, {"x.npy": X.astype("u1")}, {"x.npy": X.transpose(0, 2, 3, 1)}],
)
def test_an_input_in_the_oms_form_is_refused(compare, given):
    report = compare({"x_0.bin": layers()["neg"]}, given=given)
    assert (report.status, "AIPP" in why_unread(report)) == ("unread", True)


def test_a_folder_of_samples(compare):
    given = {f"in/{n}.v1.bin": X * n for n in (1, 2, 3)}
    files = {f"{n}_0.bin": layers(X * n)["neg"] * (1 if n == 1 else 2) for n in (1, 2, 3)}
    report = compare(files, given=given, inputs="in")
    assert [one.name for one in report.tensors] == ["1/neg", "2/neg", "3/neg"]
    assert [(one.id, one.count) for one in report.findings] == [("compare-scale", 2)]


def test_inputs_by_place_and_by_name(compare):
    model("m.onnx", [("Sub", ["a", "b"], "y")], ["y"], {}, {"a": X.shape, "b": X.shape})
    given = {"p.bin": X * 3, "q.bin": X}
    assert compare({"p_0.bin": X * 2}, given=given, inputs="p.bin,q.bin").status == "ok"
    assert compare({}, given=given, inputs=["b=q.bin", "a=p.bin"]).status == "ok"
    with pytest.raises(logscope.UsageError, match="takes 2 inputs"):
        compare({}, given=given, inputs="p.bin")


def test_a_model_that_cannot_run(compare):
    model("m.onnx", [("NoSuchOp", ["x"], "y")], ["y"], {})
    assert "NoSuchOp" in why_unread(compare({"x_0.bin": X}))


def test_the_first_node_beyond_float16(compare):
    nodes = [
        ("Min", ["x", "bound"], "min"),
        ("Mul", ["min", "k"], "mul"),
        ("Mul", ["mul", "mul"], "square"),
        ("Sqrt", ["square"], "root"),
        ("Neg", ["root"], "neg"),
    ]
    model("m.onnx", nodes, ["neg"], {"k": 400, "bound": 3e38})
    right = -np.abs(X * 400)
    report = compare({"x_0.bin": np.where(right < -256, -np.inf, right)})
    assert ids(report) == ["overflow", "nan"]
    first = report.findings[0]
    assert first.facts["node"] == "/net/square"
    assert first.facts["keep_dtype"].split() == ["/net/square", "/net/root"]
    assert "--keep_dtype" in first.fixes[0]
    report = compare({"x_0.bin": right})
    assert (ids(report), report.status) == (["float16-range"], "ok")


def test_an_overflow_on_another_branch_is_not_blamed(compare):
    model("m.onnx", [("Mul", ["x", "k"], "big"), ("Neg", ["x"], "neg")], ["big", "neg"], {"k": 1e6})
    assert ids(compare({"x_0.bin": X * 1e6, "x_1.bin": X * np.nan})) == ["nan", "float16-range"]


def dumps(values):
    return {
        f"Op._net_{name}.{task}.2.{1700000000000000 + task}.output.0.npy": array
        for task, (name, array) in enumerate(values.items())
    }


def blocked(array):
    padded = np.zeros((1, 16, 4, 5), np.float16)
    padded[:, :3] = array
    return padded.reshape(1, 1, 16, 4, 5).transpose(0, 1, 3, 4, 2).copy()


def fractal(array):
    padded = np.zeros((1, 3, 16, 16), np.float16)
    padded[..., :4, :5] = array
    return padded.reshape(1, 3, 1, 16, 1, 16).transpose(0, 1, 4, 2, 3, 5).copy()


@pytest.mark.parametrize("form", [np.asarray, blocked, fractal])
def test_the_first_layer_that_diverges(compare, form):
    good = compare(dumps({name: form(array) for name, array in layers().items()}))
    assert (ids(good), len(good.tensors)) == ([], 4)
    report = compare(dumps({name: form(array) for name, array in layers(tanh=np.sin).items()}))
    [finding] = report.findings
    assert (finding.id, finding.facts["node"]) == ("compare-layer", "/net/tanh")
    assert finding.confidence == "high"


def test_a_node_without_a_dump_may_be_the_one(compare):
    values = layers(tanh=np.sin)
    del values["tanh"]
    [finding] = compare(dumps(values)).findings
    assert (finding.facts["node"], finding.confidence) == ("/net/neg", "medium")
    assert "/net/tanh" in finding.notes[0]


def test_fused_and_added_ops_do_not_diverge(compare):
    values = layers()
    report = compare(dumps({"mul": values["add"], "tanh_net_neg": values["neg"], "cast": X}))
    assert (ids(report), [one.name for one in report.tensors]) == ([], ["add", "neg"])
    assert "`_net_cast`" in report.notices[0]


def test_a_difference_that_does_not_last_is_a_warning(compare):
    assert ids(compare(dumps(layers() | {"add": X}))) == ["layer-recovers"]


def test_dumps_that_cannot_be_compared(compare):
    assert "msaccucmp" in why_unread(compare({"Mul.mul.1.2.1700000000000000": b"0"}))
    assert compare(dumps({"other": X})).status == "unread"


def test_dumps_against_saved_layers(tmp_path):
    for at, (name, array) in enumerate(layers().items()):
        write(tmp_path / f"cpu/_net_{name}.0.{1600000000000000 + at}.npy", array)
    for name, array in dumps(layers(add=np.abs)).items():
        write(tmp_path / "npu" / name, array)
    assert logscope.compare(write(tmp_path / "y.npy", layers()["mul"]), "npu").status == "unread"
    [finding] = logscope.compare("cpu", "npu").findings
    assert (finding.facts["node"], finding.confidence) == ("_net_add", "medium")


def test_a_clamped_mask_is_not_blamed_for_a_later_fault(compare):
    nodes = [
        ("Mul", ["x", "fill"], "mask"),
        ("Tanh", ["x"], "tanh"),
        ("Add", ["tanh", "mask"], "scores"),
        ("Softmax", ["scores"], "weights"),
    ]
    fill = np.float32([0, 0, 0, 0, -1e9])
    model("m.onnx", nodes, ["weights"], {"fill": fill})

    def run(activation):
        mask, inner = np.maximum(np.abs(X) * fill, -65504), activation(np.abs(X))
        scores = np.maximum(inner + mask, -65504)
        weights = np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)
        values = {"mask": mask, "tanh": inner, "scores": scores, "weights": weights}
        return compare(
            dumps({k: v.astype("f2") for k, v in values.items()}), given={"x.bin": np.abs(X)}
        )

    assert run(np.tanh).status == "ok"
    assert [one.facts["node"] for one in run(np.square).errors] == ["/net/tanh"]


def test_an_overflow_in_the_dumps_is_traced_to_its_start(compare):
    nodes = [("Mul", ["x", "k"], "big"), ("Div", ["big", "k"], "back")]
    model("m.onnx", nodes, ["back"], {"k": 60_000})
    big = np.clip(X * 60_000, -65504, 65504)
    report = compare(dumps({"big": big, "back": big / 60_000}))
    assert [(one.id, one.facts["node"]) for one in report.errors] == [
        ("compare-overflow", "/net/big"),
        ("compare-layer", "/net/big"),
    ]


def test_a_variance_that_atc_folds_away_is_no_overflow(compare):
    nodes = [("Conv", ["x", "w"], "conv"), ("BatchNormalization", ["conv", *"oomv"], "norm")]
    weights = {"w": np.ones((1, 3, 1, 1)), "o": [1], "m": [0], "v": [1e6]}
    model("m.onnx", nodes, ["norm"], weights)
    report = compare({"x_0.bin": X.sum(1) / 1000 + 1})
    assert (ids(report), report.status) == ([], "ok")
