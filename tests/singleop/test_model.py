"""`logscope singleop model.onnx`, on models built here."""

import json

import numpy
import onnx
import pytest
from descriptions import attr, check, const, entry, tensor
from onnx import TensorProto, helper, numpy_helper
from support import run

from logscope.errors import UsageError
from logscope.singleop.from_model import describe_nodes
from logscope.singleop.mappings import MAPPINGS

IMAGE = (1, 4, 8, 8)


def save(folder, nodes, inputs, opset=17):
    """An input is a shape, a (dtype, shape) pair as a dict, or an array for a constant."""
    weights, given = [], []
    for name, value in inputs.items():
        if isinstance(value, numpy.ndarray):
            weights.append(numpy_helper.from_array(value, name))
        else:
            dtype, shape = next(iter(value.items())) if isinstance(value, dict) else (1, value)
            given.append(helper.make_tensor_value_info(name, dtype, shape))
    outputs = [helper.make_empty_tensor_value_info(name) for name in nodes[-1].output]
    graph = helper.make_graph(nodes, "g", given, outputs, weights)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), folder / "m.onnx"
    )
    return str(folder / "m.onnx")


def one(folder, op, *inputs, outputs=1, opset=17, **attrs):
    names = [f"in{at}" if value is not None else "" for at, value in enumerate(inputs)]
    node = helper.make_node(op, names, [f"out{at}" for at in range(outputs)], "n", **attrs)
    path = save(folder, [node], {n: v for n, v in zip(names, inputs, strict=True) if n}, opset)
    return describe_nodes(path, ["n"], None, "en")


def ints(*values):
    return numpy.array(values, numpy.int64)


def floats(value):
    return numpy.array(value, numpy.float32)


BOOLS, INDICES = {TensorProto.BOOL: (2, 3)}, {TensorProto.INT64: (2, 1)}
M = (2, 3)
# The node; then the CANN op, its constant inputs, and attributes that it must have.
CASES = [
    ("Div", [M, (3,)], {}, "RealDiv", [], {}),
    ("Where", [BOOLS, M, M], {}, "SelectV2", [], {}),
    ("Max", [M, M], {}, "Maximum", [], {}),
    ("Sum", [M, M, M], {}, "AddN", [], {"N": 3}),
    ("Mod", [INDICES, INDICES], {}, "FloorMod", [], {}),
    ("LeakyRelu", [M], {"alpha": 0.1}, "LeakyRelu", [], {"negative_slope": 0.1}),
    ("Elu", [M], {}, "Elu", [], {"alpha": 1.0}),
    ("HardSigmoid", [M], {}, "HardSigmoid", [], {"alpha": 0.2}),
    ("PRelu", [M, (1,)], {}, "PRelu", [], {}),
    ("Clip", [M, floats(0), floats(6)], {}, "ClipByValue", [[0], [6]], {}),
    ("Clip", [M, None, floats(6)], {}, "Minimum", [[6]], {}),
    ("Clip", [M], {"opset": 9, "min": 1.0}, "Maximum", [[1]], {}),
    ("Softmax", [IMAGE], {}, "SoftmaxV2", [], {"axes": [-1]}),
    ("Softmax", [IMAGE], {"opset": 11}, "SoftmaxV2", [], {"axes": [1, 2, 3]}),
    ("Cast", [M], {"to": TensorProto.INT64}, "Cast", [], {"dst_type": 9}),
    ("Shape", [M], {}, "Shape", [], {"dtype": 9}),
    ("Concat", [M, M], {"axis": -1}, "Concat", [[-1]], {"N": 2}),
    ("Split", [M, ints(1, 2)], {"axis": 1, "outputs": 2}, "SplitV", [[1, 2], [1]], {"num_split": 2}),
    ("Split", [("n", 3)], {"outputs": 2}, "Split", [[0]], {"num_split": 2}),
    ("Reshape", [IMAGE, ints(0, 4, -1)], {}, "Reshape", [[1, 4, 64]], {}),
    ("Tile", [M, ints(2, 1)], {}, "Tile", [[2, 1]], {}),
    ("Range", [floats(0), floats(4), floats(2)], {}, "Range", [[0], [4], [2]], {}),
    ("ConstantOfShape", [ints(2, 3)], {}, "Fill", [[2, 3]], {}),
    ("Dropout", [M], {}, "Identity", [], {}),
    ("Flatten", [IMAGE], {"axis": 2}, "Flatten", [], {"axis": 2}),
    ("Unsqueeze", [M, ints(0)], {}, "Unsqueeze", [], {"axes": [0]}),
    ("Squeeze", [IMAGE], {"opset": 11, "axes": [0]}, "Squeeze", [], {"axis": [0]}),
    ("Transpose", [M], {}, "Transpose", [[1, 0]], {}),
    ("Slice", [M, ints(1), ints(3), ints(1)], {}, "StridedSliceV2", [[1], [3], [1], [1]], {}),
    ("Pad", [M, ints(0, 1, 0, 2)], {}, "PadV3", [[0, 1, 0, 2]], {"paddings_contiguous": False}),
    ("Gather", [M, INDICES], {"axis": 1}, "GatherV2", [[1]], {}),
    ("GatherElements", [M, INDICES], {"axis": 1}, "GatherElements", [], {"dim": 1}),
    ("GatherND", [M, INDICES], {}, "GatherNd", [], {}),
    ("ScatterElements", [M, INDICES, (2, 1)], {"axis": 1}, "ScatterElements", [], {"axis": 1}),
    ("CumSum", [M, numpy.array(1)], {"reverse": 1}, "Cumsum", [[1]], {"reverse": True}),
    ("ReduceMean", [M], {}, "ReduceMean", [[0, 1]], {"keep_dims": True}),
    ("ReduceSum", [M, ints(1)], {"keepdims": 0}, "ReduceSum", [[1]], {"keep_dims": False}),
    ("ArgMax", [M], {"keepdims": 0, "axis": 1}, "ArgMaxV2", [[1]], {}),
    ("TopK", [M, ints(2)], {"outputs": 2}, "TopK", [[2]], {"dim": -1}),
    ("MatMul", [IMAGE, (8, 2)], {}, "BatchMatMulV2", [], {}),
    ("Gemm", [M, (5, 3), (5,)], {"transB": 1}, "MatMulV2", [], {"transpose_x2": True}),
    ("LayerNormalization", [M, (3,), (3,)], {}, "LayerNorm", [], {"begin_norm_axis": 1}),
    ("Conv", [IMAGE, (6, 2, 3, 3)], {"pads": [1, 2, 3, 4], "group": 2}, "Conv2D", [], {"pads": [1, 3, 2, 4], "groups": 2}),
    ("Conv", [IMAGE, (6, 4, 3, 3)], {"auto_pad": "SAME_LOWER", "strides": [2, 1]}, "Conv2D", [], {"pads": [1, 0, 1, 1], "strides": [1, 1, 2, 1]}),
    ("MaxPool", [IMAGE], {"kernel_shape": [2, 3]}, "MaxPoolV3", [], {"ksize": [1, 1, 2, 3]}),
    ("AveragePool", [IMAGE], {"kernel_shape": [2, 2]}, "AvgPoolV2", [], {"exclusive": True}),
    ("GlobalAveragePool", [IMAGE], {}, "ReduceMean", [[2, 3]], {"keep_dims": True}),
    ("BatchNormalization", [IMAGE, *[(4,)] * 4], {}, "BNInfer", [], {"epsilon": 1e-5}),
    ("DepthToSpace", [IMAGE], {"blocksize": 2}, "DepthToSpace", [], {"block_size": 2, "data_format": "NCHW"}),
    ("Resize", [IMAGE, None, floats([1, 1, 2, 2])], {"mode": "linear"}, "ResizeBilinearV2", [[16, 16]], {"half_pixel_centers": True}),
]  # fmt: skip


@pytest.mark.parametrize(("op", "inputs", "given", "cann_op", "consts", "attrs"), CASES)
def test_a_node_becomes_the_op_that_does_the_same(
    tmp_path, op, inputs, given, cann_op, consts, attrs
):
    written = one(tmp_path, op, *inputs, **given)
    [described] = json.loads(written.text)
    assert described["op"] == cann_op
    assert [t["const_value"] for t in described["input_desc"] if "is_const" in t] == consts
    assert {a["name"]: a["value"] for a in described.get("attr", [])}.items() >= attrs.items()
    assert not check(written.text).findings


def test_every_mapping_is_tried():
    assert {MAPPINGS[case[0]] for case in CASES} == set(MAPPINGS.values())


@pytest.mark.parametrize("op", [op for op in MAPPINGS if MAPPINGS[op] is MAPPINGS["Add"]])
def test_each_elementwise_op_has_the_signature_that_onnx_gives_it(tmp_path, op):
    schema = onnx.defs.get_schema(op, 18)
    liked = {
        "tensor(float)": 1,
        "tensor(int32)": TensorProto.INT32,
        "tensor(bool)": TensorProto.BOOL,
    }
    inputs = [{next(liked[t] for t in liked if t in each.types): M} for each in schema.inputs]
    written = one(tmp_path, op, *inputs, opset=18)
    assert written.entries
    assert not check(written.text).findings


@pytest.mark.parametrize(
    ("op", "inputs", "given", "reason"),
    [
        ("Det", [(3, 3)], {}, "no single CANN op"),
        ("Gemm", [M, (3, 5)], {"alpha": 2.0}, "`alpha`"),
        ("ArgMax", [M], {}, "`keepdims`"),
        ("Conv", [(1, 4, 8), (4, 4, 3)], {}, "`shape`"),
        ("Resize", [IMAGE, None, floats([1, 1, 1.3, 1.3])], {"mode": "linear"}, "`scales`"),
        ("ReduceSum", [M, {TensorProto.INT64: (1,)}], {}, "`axes` is not a constant"),
        ("Relu", [{1: None}], {}, "could not be inferred"),
        ("Identity", [{TensorProto.STRING: M}], {}, "dtype string"),
        ("MaxPool", [IMAGE], {}, "not valid ONNX"),
    ],
)
def test_a_node_with_no_known_equal_is_listed_with_the_reason(tmp_path, op, inputs, given, reason):
    written = one(tmp_path, op, *inputs, **given)
    assert not written.entries
    assert reason in written.notices[0]


@pytest.fixture
def chain(tmp_path):
    nodes = [
        helper.make_node("Relu", ["x"], ["a"], "/a/Relu"),
        helper.make_node("Relu", ["a"], ["b"], "/b/Relu"),
        helper.make_node("Concat", ["a", "b"], ["c"], "/Concat_3", axis=1),
        helper.make_node("Hardmax", ["c"], ["y"], "/Hardmax"),
    ]
    return save(tmp_path, nodes, {"x": ("batch", 3)})


def test_all_writes_each_distinct_node_once_and_lists_the_rest(chain):
    done = run("singleop", chain, "--all")
    relu, concat = json.loads(done.stdout)
    assert (done.returncode, relu["name"], concat["name"]) == (0, "a_Relu", "Concat_3")
    assert relu["output_desc"] == [tensor(-1, 3, type="float32", shape_range=[[1, -1]])]
    assert "/Hardmax" in done.stderr
    assert "Described 3 of 4 nodes" in done.stderr


def test_a_node_is_found_by_atcs_name_and_takes_the_given_shapes(chain):
    written = describe_nodes(chain, ["/Concat_3_ascend_mbatch_batch_0"], "x:2,3", "en")
    member = tensor(2, 3, type="float32", dynamic_input="x")
    inputs, outputs = (
        [const([1], name="concat_dim"), member, member],
        [tensor(2, 6, type="float32")],
    )
    assert written.entries == [
        entry("Concat", inputs, outputs, attr("N", "int", 2), name="Concat_3")
    ]


@pytest.mark.parametrize(("node", "shape"), [("/Concat_9", None), ("/Concat_3", "nothing:1")])
def test_a_wrong_node_or_input_name_is_refused(chain, node, shape):
    with pytest.raises(UsageError, match=r"/Concat_9|nothing"):
        describe_nodes(chain, [node], shape, "en")


def test_a_subgraphs_nodes_see_the_tensors_around_them(tmp_path):
    def branch(op):
        result = helper.make_tensor_value_info(op, 1, M)
        return helper.make_graph([helper.make_node(op, ["x"], [op])], op, [], [result])

    node = helper.make_node(
        "If", ["c"], ["y"], then_branch=branch("Abs"), else_branch=branch("Neg")
    )
    path = save(tmp_path, [node], {"x": M, "c": {TensorProto.BOOL: ()}})
    assert {each["op"] for each in describe_nodes(path, None, None, "en").entries} == {"Abs", "Neg"}
