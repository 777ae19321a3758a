"""`check` on what atc's parsers refuse, and on sizes that a model has built in."""

import json

import onnx
import pytest
from support import explain, run

from logscope.onnx import ModelOptions, check_model

BUILT_IN = """(float[1,4,6] x) => (float[?,?,?] y) <int64[3] a = {1,4,6}, int64[3] b = {1,4,-1}> {
  [fixed] p = Reshape(x, a)
  [open] q = Reshape(x, b)
  [joined] y = Concat<axis = 1>(p, q)
}"""


def checked(tmp_path, graph, **options):
    model = onnx.parser.parse_model(f'<ir_version: 7, opset_import: ["": 13]> g {graph}')
    onnx.save(model, path := tmp_path / "m.onnx")
    return check_model(str(path), "en", ModelOptions(**options))


@pytest.mark.parametrize(
    ("node", "refused", "taken"),
    [
        ("y = ArgMax<select_last_index = {}>(x)", "1", "0"),
        ("y{} = MaxPool<kernel_shape = [2, 2]>(x)", ", i", ""),
        ("y = Transpose{}(x)", "", "<perm = [3, 2, 1, 0]>"),
        ("y = Selu<alpha = {}>(x)", "1.5", "1.6732632"),
        ("y = Conv{}(x, x)", "", "<strides = [1, 1]>"),
        ("k = Constant<value = float {{1}}>() y = Clip(x{})", "", ", , k"),
        ("y = NPUScatter{}(x, x, x)", "", "<dim = 0>"),
    ],
)
def test_what_a_plugin_refuses(tmp_path, node, refused, taken):
    kind = "int64" if "Arg" in node else "float"
    for value, found in ((refused, ["onnx-parser-refuses"]), (taken, [])):
        graph = f"(float[1,1,4,4] x) => ({kind}[?,?,?,?] y) {{ {node.format(value)} }}"
        assert [finding.id for finding in checked(tmp_path, graph).errors] == found


@pytest.mark.parametrize(
    ("body", "warned"),
    [
        ("y = NonZero(x)", True),
        ("y = Reshape(x, x)", True),
        ("s = Shape(x) y = Reshape(x, s)", False),
        ("s = Shape(x) k = NonZero(s) y = Add(k, x)", False),
    ],
)
def test_a_shape_that_depends_on_the_data(tmp_path, body, warned):
    graph = f"(int64[2] x) => (int64[?,?] y) {{ {body} }}"
    for soc, expected in (("Ascend310B4", warned), ("Ascend310P3", False)):
        found = [finding.id for finding in checked(tmp_path, graph, soc=soc).findings]
        assert ("onnx-shape-from-data" in found) == expected


@pytest.mark.parametrize("batch", ["4", "-1", "1~8"])
def test_a_built_in_batch_comes_first_and_is_kept_in_the_command(tmp_path, batch):
    report = checked(tmp_path, BUILT_IN, input_shape=f"x:{batch},4,6")
    assert (report.errors[0].id, report.errors[0].facts["node"]) == ("onnx-reshape-count", "fixed")
    assert report.commands[0].endswith("x:1,4,6")


def test_a_bare_minus_one_is_a_range(tmp_path):
    graph = "(float[N,4] x) => (float[N,4] y) { y = Relu(x) }"
    report = checked(tmp_path, graph, input_shape="x:-1,4", soc="Ascend310B4")
    assert [finding.id for finding in report.errors] == ["onnx-input-range-refused"]
    assert "x:<N>,4" in report.commands[0]
    assert not checked(tmp_path, graph, input_shape="x:-1,4", soc="Ascend310P3").errors


@pytest.mark.parametrize(
    ("entry", "tool"),
    [
        ({"input_desc": [{"param_type": "required", "type": ["fp16"]}]}, "msopgen"),
        ({"case_name": "a", "input_desc": [{"shape": [2], "type": ["int8"]}]}, "msopst"),
    ],
)
def test_another_tools_file_is_named(tmp_path, entry, tool):
    (path := tmp_path / "op.json").write_text(json.dumps([{"op": "Add"} | entry]))
    done = run("check", path)
    assert (done.returncode, f"a file for {tool}" in done.stderr) == (2, True)


def test_a_dynamic_kernels_dtype_is_first_met_with_fixed_shapes():
    line = (
        "EZ3002: Optype [Conv2DTranspose] of Ops kernel [AIcoreEngine] is unsupported. Reason: "
        "[Dynamic shape check]: data type DT_INT64 of input [input_size] is not supported.\n"
    )
    assert explain(line).errors[0].fixes[0].startswith("Convert with fixed shapes")
