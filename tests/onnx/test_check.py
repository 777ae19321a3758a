"""What `check` finds in an ONNX model, for ATC."""

import json
import os
import random
import shlex
import sys
from pathlib import Path

import numpy
import onnx
import pytest
from models import (
    BRANCHES,
    CONCAT,
    RELU,
    build,
    check,
    ids,
    minus_one_dims,
    only,
    outputs,
    save,
    with_external_weights,
)

from logscope.errors import UsageError
from logscope.onnx import ModelOptions, check_model
from logscope.singleop.from_model import describe_nodes

SHIPPED = sorted((Path(onnx.__file__).parent / "backend/test/data").rglob("*.onnx"))
DYNAMIC = "g (float[batch,3,?] x, int64 k) => (float[batch,3,?] y) { y = Relu(x) }"


def graph(nodes, inputs="float[2,3] x", output="float[?,?] y"):
    return f"g ({inputs}) => ({output}) {{ {nodes} }}"


def check_file(path, **options):
    return check_model(str(path), "en", ModelOptions(**options))


def test_a_sound_model_gets_its_atc_command(tmp_path):
    report = check_file(save(RELU, tmp_path, "net.onnx"), soc="Ascend310P3")
    assert (report.findings, report.exit_status) == ([], 0)
    assert shlex.split(report.commands[0]) == [
        "atc",
        f"--model={tmp_path}/net.onnx",
        "--framework=5",
        f"--output={tmp_path}/net",
        "--soc_version=Ascend310P3",
        "--input_shape=x:1,3",
    ]


def test_a_path_that_atc_refuses_is_not_put_in_the_command(tmp_path):
    report = check_file(save(RELU, tmp_path, "my net.onnx"))
    assert "my net" not in report.commands[0]
    assert "rename the file" in report.notices[-1]


def test_a_concat_of_mixed_ranks_is_traced_to_its_unsqueeze(tmp_path):
    finding = only(check(CONCAT, tmp_path))
    assert (finding.id, finding.confidence, finding.location.line) == (
        "onnx-concat-ranks",
        "high",
        None,
    )
    assert finding.title == "the inputs of `/Concat_3` differ in rank: [1] and [1,1]"
    assert (finding.facts["node"], finding.facts["source"]) == ("/Concat_3", "/Unsqueeze_7")
    assert "--flatten /Concat_3" in finding.fixes[1]


@pytest.mark.parametrize(
    ("text", "rule", "node"),
    [
        (graph("[n] y = MatMul(x, x)"), "onnx-shape-inference", "n"),
        (graph("[n] y = Concat<axis=0>(x, x, w)", "float[2,3] x, float[2,4] w"), "onnx-concat-sizes", "n"),
        (graph("s = Constant<value=int64[2]{4,4}>() [n] y = Reshape(x, s)"), "onnx-reshape-count", "n"),
        (graph("[n] y = Conv<kernel_shape=[1,1]>(x, w)", "float[1,8,8,3] x, float[4,3,1,1] w", "float[?,?,?,?] y"), "onnx-conv-channels", "n"),
        (graph("[n] y = Add(x, w)", "float[2,3] x, int64[2,3] w"), "onnx-dtype-refused", "n"),
        (graph("[n] y = Add(x, gone)"), "onnx-input-undefined", "n"),
        (graph("[n] z = Relu(x)"), "onnx-output-undefined", None),
        (graph("[n] y = Relu(x) [m] y = Neg(x)"), "onnx-tensor-written-twice", "n"),
        (graph("[n] y = Add(x, y)"), "onnx-cycle", "n"),
        (graph("[n] y = Unsqueeze<axes=[0]>(x)"), "onnx-node-invalid", "n"),
        (graph("[n] a = Neg(x) [n] y = Relu(a)"), "onnx-duplicate-names", "n"),
        (graph("[x] y = Relu(x)"), "onnx-duplicate-names", "x"),
        (graph("a = Relu(x) [Relu_0] y = Neg(a)"), "onnx-duplicate-names", "Relu_0"),
        (graph("[n] y = LayerNormalization(x, x)"), "onnx-op-outside-opset", "n"),
        (graph("y = Relu(x)", "float[0,3] x"), "onnx-input-empty", None),
        (graph("y = Constant<value=float[1,1]{1}>()", ""), "onnx-no-input", None),
        (graph("y = Relu(x)", output=""), "onnx-no-output", None),
        (BRANCHES % "[join] a = Concat<axis=0>(x, w)", "onnx-concat-ranks", "choose_0_then_branch/join"),
        (BRANCHES % "[n] a = Add(x, gone)", "onnx-input-undefined", "choose_0_then_branch/n"),
        (BRANCHES % "[n] t = Neg(x) [n] a = Neg(t)", "onnx-duplicate-names", "choose_0_then_branch/n"),
    ],
)  # fmt: skip
def test_each_fault_is_one_error_at_its_node(text, rule, node, tmp_path):
    for language in ("en", "zh"):
        finding = only(check(text, tmp_path, language))
        assert (finding.id, finding.severity, finding.facts.get("node")) == (rule, "error", node)
        assert "`?`" not in finding.title + finding.cause


@pytest.mark.parametrize(
    "text",
    [
        BRANCHES % "[other] a = Relu(x)",  # a name may repeat in another graph
        graph("y = AscendQuant<scale=1.0>(x)"),  # Ascend's own, which onnx's checker refuses
        graph("y = Upsample(x, x)"),  # deprecated by ONNX, but ATC reads it
        graph(
            "y = Conv<group=4, kernel_shape=[1]>(x, w)",
            "float[1,8,5] x, float[4,2,1] w",
            "float[?,?,?] y",
        ),
        graph("s = Constant<value=int64[2]{0,-1}>() y = Reshape(x, s)"),
    ],
)
def test_what_atc_takes_is_not_reported(text, tmp_path):
    assert check(text, tmp_path).findings == []


def test_independent_faults_are_all_found_and_their_echoes_are_not(tmp_path):
    nodes = """[own] q = AscendQuant(x) [after] r = Relu(q)
        [first] a = MatMul(x, x) [echo] b = Relu(a) [second] c = Concat<axis=0>(x, w)
        [third] d = Add(x, k) [fourth] e = Mul(x, k) [last] y = Add(b, c)"""
    report = check(graph(nodes, "float[2,3] x, float[2] w, int64 k"), tmp_path)
    assert [each.facts["node"] for each in report.findings] == [
        "first",
        "second",
        "third",
        "fourth",
    ]


def test_unsorted_nodes_are_a_warning_and_are_still_inferred(tmp_path):
    report = check(graph("[late] y = MatMul(a, a) a = Relu(x)"), tmp_path)
    assert [(each.id, each.severity) for each in report.findings] == [
        ("onnx-shape-inference", "error"),
        ("onnx-nodes-unsorted", "warning"),
    ]


def test_stale_annotations_are_only_a_warning(tmp_path):
    report = check(graph("y = Relu(x)", output="float[7,3] y"), tmp_path)
    assert (ids(report), report.status) == (["onnx-annotations-stale"], "ok")


@pytest.mark.parametrize(
    ("opset", "expected"),
    [(7, [("onnx-opset-too-old", "warning")]), (9, []), (18, []), (19, [("onnx-opset-too-new", "error")])],
)  # fmt: skip
def test_opset_limits(opset, expected, tmp_path):
    report = check(build(RELU, opset), tmp_path)
    assert [(each.id, each.severity) for each in report.findings] == expected


def test_a_gap_in_the_parser_lists_is_a_warning(tmp_path):
    report = check(BRANCHES % "[one] t = FindMax(x) [two] a = FindMax(t)", tmp_path)
    finding = only(report)
    assert (finding.id, finding.count, report.status) == ("onnx-op-no-known-parser", 2, "ok")
    assert finding.facts["full_type"] == "ai.onnx::13::FindMax"
    assert "unsupported" not in finding.title + finding.cause
    other = only(check(build(graph("y = AdaptiveAvgPool2d(x)"), 17), tmp_path))
    assert (other.id, other.facts["opsets"]) == ("onnx-op-other-opsets", "8-16")


def test_domains(tmp_path):
    text = graph("a = npu.NPUFastGelu(x) y = Relu(a)")
    assert ids(check(text, tmp_path)) == ["onnx-import-missing"]
    finding = only(check(build(text, imports=', "npu": 1, "ai.onnx.ml": 2'), tmp_path))
    assert (finding.codes, finding.facts["unused"]) == (["E16005"], "`ai.onnx.ml`")
    spelt_out = build(RELU)
    spelt_out.opset_import[0].domain = spelt_out.graph.node[0].domain = "ai.onnx"
    assert check(spelt_out, tmp_path).findings == []


def test_a_local_function_is_named_as_one(tmp_path):
    function = '<domain: "own", opset_import: ["": 13]> Twice (a) => (b) { b = Add(a, a) }'
    model = build(graph("y = own.Twice(x)") + function, imports=', "own": 1', ir_version=8)
    assert ids(check(model, tmp_path)) == ["onnx-op-is-function"]


def test_an_open_input_needs_a_shape(tmp_path):
    report = check(DYNAMIC, tmp_path)
    assert (only(report).id, only(report).codes) == ("onnx-input-dynamic", ["E10001"])
    assert "--input_shape='x:<batch>,3,<size>;k:'" in report.commands[0]


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("x:1,3,8", []),
        ("x:-1,3,1~8;k:", []),
        ("x: 1, 3, 8;", []),
        ("x:1,4,8", ["onnx-input-resized"]),
        ("x:1,3,8;k:1", ["onnx-input-scalar-given-shape"]),
        ("k:", ["onnx-input-dynamic"]),
        ("x:0,3,8", ["onnx-input-empty"]),
        ("X:1,3,8", ["onnx-input-shape-name"]),
        ("x:1,3", ["onnx-input-shape-rank"]),
        *((bad, ["onnx-input-shape-syntax"]) for bad in ("1,3,8", "x:1x3x8", "x:1.0,3,8", "x:1，3，8", "x：1,3,8", "x:8~1,3,8", "x:1,,8", "x:[1,3,8]")),
    ],
)  # fmt: skip
def test_input_shape_is_read_as_atc_reads_it(option, expected, tmp_path):
    assert ids(check(DYNAMIC, tmp_path, input_shape=option)) == expected


@pytest.mark.parametrize(("width", "expected"), [(4, []), (6, ["onnx-shape-inference"])])
def test_computed_shapes_are_followed_where_onnx_loses_them(width, expected, tmp_path):
    text = """g (float[n,w] x, float[2,5] m) => (float[?,?] y) <int64 one = {1}, int64 two = {2}, int64[1] rest = {-1}> {
        s = Shape(x) w = Gather(s, one) half = Div(w, two) last = Unsqueeze<axes=[0]>(half)
        target = Concat<axis=0>(rest, last) r = Reshape(x, target) [project] y = MatMul(r, m) }"""
    report = check(build(text, 11), tmp_path, input_shape=f"x:3,{width}")
    assert ids(report) == expected
    assert all("float32[6,3]" in finding.figure[0] for finding in report.findings)


def test_an_input_name_may_hold_a_colon(tmp_path):
    text = 'g (float[n] "x:0") => (float[n] y) { y = Relu("x:0") }'
    assert check(text, tmp_path, input_shape="x:0:4").findings == []


def test_input_shape_drives_the_inference(tmp_path):
    text = graph("s = Constant<value=int64[2]{3,2}>() y = Reshape(x, s)", output="float[3,2] y")
    assert ids(check(text, tmp_path, input_shape="x:4,3")) == [
        "onnx-reshape-count",
        "onnx-input-resized",
    ]
    harmless = check(RELU, tmp_path, input_shape="x:4,3")  # though the output is declared [1,3]
    assert ids(harmless) == ["onnx-input-resized"]


@pytest.mark.parametrize(
    ("soc", "expected", "choices"),
    [
        ("Ascend910B4-1", [], None),
        ("310P3", ["onnx-soc-wrong"], "`Ascend310P3`"),
        ("ascend310p3", ["onnx-soc-wrong"], "`Ascend310P3`"),
        ("Ascend310B", ["onnx-soc-wrong"], "`Ascend310B1`, `Ascend310B2`, `Ascend310B3`, `Ascend310B4`"),
        ("A100", ["onnx-soc-wrong"], None),
        ("Ascend910B", ["onnx-soc-first-generation"], None),
        ("Ascend950PR_9599", ["onnx-soc-unlisted"], None),
    ],
)  # fmt: skip
def test_chip_names(soc, expected, choices, tmp_path):
    report = check(RELU, tmp_path, soc=soc)
    assert ids(report) == expected
    assert all(finding.facts.get("choices") == choices for finding in report.findings)


def test_the_310b_takes_no_ranges(tmp_path):
    options = {"input_shape": "x:1~4,3,8"}
    assert ids(check(DYNAMIC, tmp_path, soc="Ascend310B4", **options)) == [
        "onnx-input-range-refused"
    ]
    assert ids(check(DYNAMIC, tmp_path, soc="Ascend310P3", **options)) == []


@pytest.fixture
def toolkit(tmp_path):
    """Reconstructed in the layout of a toolkit's tables; the dtypes are made up."""
    tables = {
        "ai_core/tbe/config/ascend310p/aic-ascend310p-ops-info.json": {
            "Relu": {"input0": {"name": "x", "dtype": "float16,int8"}},
            "Add": {"input0": {"name": "x1"}},
            "GatherV2": {"input0": {"name": "x", "dtype": "float,float16"}},
            "TopKV2": {},
        },
        "aicpu/tf_kernel/config/tf_kernel.json": {
            "Relu": {"input3": {"name": "x", "type": "DT_DOUBLE"}, "opInfo": {}},
        },
    }
    for name, content in tables.items():
        file = tmp_path / "cann/opp/built-in/op_impl" / name
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(content))
    return tmp_path / "cann"


@pytest.mark.parametrize(
    ("dtype", "nodes", "expected"),
    [
        ("float", "y = Relu(x)", []),  # cast to float16 by default
        ("double", "y = Relu(x)", ["onnx-kernel-on-ai-cpu"]),
        ("int16", "y = Relu(x)", ["onnx-kernel-dtype-not-listed"]),
        ("int16", "y = Add(x, x)", []),  # left to the kernel's code
        ("int16", "y = Gather(x, k)", ["onnx-kernel-dtype-not-listed"]),
        ("float", "y = Erf(x)", ["onnx-kernel-not-listed"]),
        ("float", "y = Identity(x)", []),  # needs no kernel
        ("float", "y, at = TopK(x, k)", []),  # listed under a later name
        ("float", "c = Constant<value=float{1}>() e = Erf(c) y = Add(x, e)", []),  # folded
    ],
)
def test_kernels_come_from_the_toolkit(dtype, nodes, expected, toolkit, tmp_path):
    model = build(graph(nodes, f"{dtype}[2,3] x, int64[1] k", f"{dtype}[?,?] y"), 14)
    report = check(model, tmp_path, soc="Ascend310P3", cann=str(toolkit))
    assert (ids(report), report.status) == (expected, "ok")


def test_a_toolkit_that_cannot_answer_says_so(toolkit, tmp_path):
    def with_toolkit(soc, folder=toolkit):
        return check(RELU, tmp_path, soc=soc, cann=str(folder))

    assert ids(with_toolkit("Ascend910B3")) == ["onnx-kernel-table-missing"]
    assert "Add --soc" in with_toolkit(None).notices[0]
    assert "no CANN toolkit" in with_toolkit("Ascend310P3", tmp_path).notices[0]
    chip = toolkit / "aarch64-linux/data/platform_config/Ascend310P4.ini"
    chip.parent.mkdir(parents=True)
    chip.touch()
    assert (ids(with_toolkit("Ascend310P4")), ids(with_toolkit("Ascend310P9"))) == (
        [],
        ["onnx-soc-wrong"],
    )
    next(toolkit.rglob("tf_kernel.json")).write_text("{")
    assert ids(with_toolkit("Ascend310P3")) == ["onnx-kernel-table-unreadable"]


@pytest.mark.parametrize("size_threshold", [0, 100])
def test_external_weights_are_found_but_never_opened(size_threshold, tmp_path, opened):
    path = with_external_weights(tmp_path, size_threshold=size_threshold)
    opened.clear()
    assert check_file(path).findings == []
    assert check_file(path, fix=True, output=str(tmp_path / "fixed.onnx")).findings == []
    assert check_file(path, extract="mix", output=str(tmp_path / "small.onnx")).findings == []
    assert describe_nodes(path, None, None, "en").entries
    assert path in opened
    assert not any(name.endswith("w.bin") for name in opened)


@pytest.fixture(scope="session")
def opened():
    names = []
    sys.addaudithook(lambda event, details: event == "open" and names.append(str(details[0])))
    return names


def test_weights_that_are_cut_linked_or_missing(tmp_path):
    (tmp_path / "net").mkdir()
    path, weights = with_external_weights(tmp_path / "net"), tmp_path / "net/w.bin"
    os.truncate(weights, 100)
    assert only(check_file(path)).facts == {"file": "w.bin", "size": "100", "needed": "16384"}
    weights.rename(tmp_path / "w.bin")
    assert ids(check_file(path)) == ["onnx-weights-absent"]
    weights.symlink_to(tmp_path / "w.bin")  # its length would be a fault, had it been looked at
    assert ids(check_file(path)) == ["onnx-weights-linked"]
    for location in ("../w.bin", str(tmp_path / "w.bin")):
        model = onnx.load(path, load_external_data=False)
        model.graph.initializer[0].external_data[0].value = location
        assert ids(check(model, tmp_path / "net")) == ["onnx-weights-outside"]


@pytest.mark.parametrize("size", [0, 2**31])
def test_a_file_of_the_wrong_size_is_refused_unread(size, tmp_path):
    with open(tmp_path / "model.onnx", "wb") as file:
        file.truncate(size)  # sparse
    assert only(check_file(tmp_path / "model.onnx")).facts == {"size": str(size)}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"PK\x03\x04archive/data.pkl", "PyTorch checkpoint"),
        (b"ATC start working now\n", "not an ONNX model"),
        (build(CONCAT).SerializeToString()[:90], "cut short"),
    ],
    ids=["lfs", "checkpoint", "text", "cut"],
)
def test_what_is_not_a_model_is_unread(data, reason, tmp_path):
    (tmp_path / "model.onnx").write_bytes(data)
    report = check_file(tmp_path / "model.onnx")
    assert (report.exit_status, report.findings) == (2, [])
    assert reason in report.inputs[0].skipped


def test_a_header_alone_has_no_graph(tmp_path):
    assert ids(check(onnx.ModelProto(ir_version=7), tmp_path)) == ["onnx-no-graph"]


def test_damaged_models_get_a_report(tmp_path):
    chance, statuses = random.Random(0), set()
    sound = [build(text).SerializeToString() for text in (CONCAT, BRANCHES % "a = Relu(x)")]
    for _ in range(300):
        data = bytearray(chance.choice(sound))
        data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / "model.onnx").write_bytes(data)
        report = check_file(tmp_path / "model.onnx", soc="Ascend310P3", march="bayes-e")
        statuses.add(json.loads(json.dumps(report.to_dict()))["status"])
    assert statuses >= {"failed", "unread"}


def test_the_models_that_ship_with_onnx(toolkit):
    real = [path for path in SHIPPED if path.parent.name == "light"]
    assert len(real) >= 9
    for path in SHIPPED:
        report = check_file(path, soc="Ascend310P3", cann=str(toolkit))
        assert report.status == "ok" if path in real else report.status != "unread", path
        assert check_file(path, march="bayes-e").placements, path


@pytest.mark.parametrize("input_shape", [None, "x:2,3,4"])
def test_a_size_of_minus_one_is_an_open_dimension(input_shape, tmp_path):
    report = check(minus_one_dims(), tmp_path, input_shape=input_shape)
    assert ids(report) == ([] if input_shape else ["onnx-input-dynamic"])


@pytest.mark.parametrize(
    "branch",
    [
        "k = Constant<value=int64[1]{1}>() [n] a = Squeeze(x, k)",
        "k = Constant<value=int64[1]{2}>() [n] a = Reshape(x, k)",
    ],
)
def test_a_branch_for_other_shapes_is_only_a_warning(branch, tmp_path):
    """Reconstructed from how PyTorch exports `squeeze(1)` of a tensor with open dimensions."""
    path = save(
        f"""g (float[rows,columns] x) => (float[?,?] y) <int64[1] one = {{1}}> {{
            dims = Shape(x) size = Gather(dims, one) single = Equal(size, one)
            [choose] y = If(single) <
                then_branch = t () => (float[] a) {{ {branch} }},
                else_branch = e () => (float[] b) {{ b = Identity(x) }}
            >
        }}""",
        tmp_path,
    )
    assert outputs(path, x=numpy.ones((2, 3), numpy.float32))[0].shape == (2, 3)
    finding = only(check_file(path, input_shape="x:2,3"))
    assert (finding.id, finding.severity) == ("onnx-shape-in-branch", "warning")
    assert finding.facts["node"] == "choose_0_then_branch/n"


def test_without_onnx_one_line_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(UsageError, match=r"^[^\n]*-m pip install onnx$"):
        check_file("model.onnx")
