"""The one CANN op that computes what an ONNX node does. ATC's own parser may choose others."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from logscope.singleop.onnx_nodes import OnnxNode
from logscope.singleop.writing import CannotDescribeError, Json, integers, tensor
from logscope.tensors.dtypes import ATC_DTYPES


class Call(NamedTuple):
    """Tensors in the CANN op's order. Its signature gives the attributes' types."""

    op: str
    inputs: Sequence[Json]
    outputs: list[Json]
    attrs: dict[str, Any]


Mapping = Callable[[OnnxNode], Call]
MAPPINGS: dict[str, Mapping] = {}

_SAME_NAME = (
    "Abs Acos Acosh Add Asin Asinh Atan Atanh BitwiseAnd BitwiseOr BitwiseXor Ceil Cos Cosh Equal"
    " Erf Exp Floor Greater HardSwish Identity Less Log Mish Mul Neg Pow PRelu Reciprocal Relu"
    " Round Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Sub Tan Tanh"
)
_RENAMED = {
    "And": "LogicalAnd", "Or": "LogicalOr", "Not": "LogicalNot", "BitwiseNot": "Invert",
    "Div": "RealDiv", "GreaterOrEqual": "GreaterEqual", "LessOrEqual": "LessEqual",
    "IsNaN": "IsNan", "Where": "SelectV2",
}  # fmt: skip
_INT64 = ATC_DTYPES["int64"]
_PAD_MODES = ("constant", "edge")
_IMAGE_RANK = 4


def maps(*ops: str) -> Callable[[Mapping], Mapping]:
    def register(mapping: Mapping) -> Mapping:
        MAPPINGS.update(dict.fromkeys(ops, mapping))
        return mapping

    return register


def _call(op: str, node: OnnxNode, inputs: Sequence[Json] = (), /, **attrs: Any) -> Call:
    return Call(op, inputs or node.every_input(), [node.output()], attrs)


def _refuse_if(condition: object, setting: str) -> None:
    if condition:
        raise CannotDescribeError("no-mapping-for", setting=setting)


@maps(*_SAME_NAME.split(), *_RENAMED)
def _elementwise(node: OnnxNode) -> Call:
    node.require("axis", None)  # before opset 7, it chose how to broadcast
    return _call(_RENAMED.get(node.op, node.op), node)


@maps("Max", "Min")
def _extreme(node: OnnxNode) -> Call:
    _refuse_if(len(node.inputs) != 2, "inputs")
    return _call(f"{node.op}imum", node)


@maps("Sum")
def _sum(node: OnnxNode) -> Call:
    inputs = node.every_input()
    if len(inputs) == 2:
        return _call("Add", node)
    _refuse_if(any(each != inputs[0] for each in inputs), "shape")
    return _call("AddN", node, N=len(inputs))


@maps("Mod")
def _mod(node: OnnxNode) -> Call:
    return _call("Mod" if node.attr("fmod") else "FloorMod", node)


@maps("LeakyRelu")
def _leaky_relu(node: OnnxNode) -> Call:
    return _call("LeakyRelu", node, negative_slope=node.attr("alpha", 0.01))


@maps("Elu")
def _elu(node: OnnxNode) -> Call:
    return _call("Elu", node, alpha=node.attr("alpha", 1.0))


@maps("HardSigmoid")
def _hard_sigmoid(node: OnnxNode) -> Call:
    return _call("HardSigmoid", node, alpha=node.attr("alpha", 0.2), beta=node.attr("beta", 0.5))


@maps("Clip")
def _clip(node: OnnxNode) -> Call:
    def bound(name: str, at: int) -> Json | None:
        if node.has_input(at):
            return node.parameter(at)
        value = node.attr(name)
        return None if value is None else tensor(node.input(0)["type"], [], const=[value])

    low, high = bound("min", 1), bound("max", 2)
    op = ("ClipByValue" if high else "Maximum") if low else ("Minimum" if high else "Identity")
    return _call(op, node, [node.input(0), *filter(None, (low, high))])


@maps("Softmax", "LogSoftmax")
def _softmax(node: OnnxNode) -> Call:
    axis = node.attr("axis", -1 if node.opset >= 13 else 1)
    # Before opset 13, it ran over every dim from the axis on.
    axes = [axis] if node.opset >= 13 else list(range(len(node.shape())))[axis:]
    return _call(f"{node.op}V2", node, axes=axes)


@maps("Cast")
def _cast(node: OnnxNode) -> Call:
    return _call("Cast", node, dst_type=ATC_DTYPES[node.output()["type"]])


@maps("Shape", "Size")
def _measure(node: OnnxNode) -> Call:
    node.require("start", 0)
    node.require("end", None)
    return _call(node.op, node, dtype=_INT64)


@maps("Concat")
def _concat(node: OnnxNode) -> Call:
    inputs = node.every_input()
    return _call("Concat", node, [integers(node.attr("axis", 1)), *inputs], N=len(inputs))


@maps("Split")
def _split(node: OnnxNode) -> Call:
    axis = node.attr("axis", 0)
    outputs = [node.output(at) for at in range(len(node.outputs))]
    sizes = [each["shape"][axis] for each in outputs]
    if -1 in sizes:
        sizes = node.integers("split", 1) or []
    attrs = {"num_split": len(outputs)}
    if not sizes:
        return Call("Split", [integers(axis), node.input(0)], outputs, attrs)
    return Call("SplitV", [node.input(0), integers(sizes), integers(axis)], outputs, attrs)


@maps("Reshape")
def _reshape(node: OnnxNode) -> Call:
    shape = node.output()["shape"]
    if shape.count(-1) <= 1 and 0 not in shape:
        return _call("Reshape", node, [node.input(0), integers(shape, "int64")])
    _refuse_if(0 in node.parameter(1).get("const_value", ()), "shape")  # 0 copies a dim in ONNX
    return _call("Reshape", node, [node.input(0), node.parameter(1)])


@maps("Expand", "Tile")
def _repeat(node: OnnxNode) -> Call:
    return _call(node.op, node, [node.input(0), node.parameter(1)])


@maps("ConstantOfShape")
def _fill(node: OnnxNode) -> Call:
    return _call("Fill", node, [node.parameter(0), tensor(node.output()["type"], [])])


@maps("Dropout")
def _dropout(node: OnnxNode) -> Call:
    _refuse_if(node.has_input(2), "training_mode")
    return _call("Identity", node, [node.input(0)])


@maps("Range")
def _range(node: OnnxNode) -> Call:
    return _call("Range", node, [node.parameter(at) for at in range(3)])


@maps("Flatten")
def _flatten(node: OnnxNode) -> Call:
    return _call("Flatten", node, axis=node.attr("axis", 1))


@maps("Squeeze", "Unsqueeze")
def _squeeze(node: OnnxNode) -> Call:
    name = "axis" if node.op == "Squeeze" else "axes"
    return _call(node.op, node, [node.input(0)], **{name: node.integers("axes", 1) or []})


@maps("Transpose")
def _transpose(node: OnnxNode) -> Call:
    order = node.attr("perm", list(range(len(node.shape())))[::-1])
    return _call("Transpose", node, [node.input(0), integers(order)])


@maps("Slice")
def _slice(node: OnnxNode) -> Call:
    if node.has_input(1):
        starts, ends = node.parameter(1), node.parameter(2)
    else:
        starts, ends = (integers(node.attr(name), "int64") for name in ("starts", "ends"))
    dtype, [count] = starts["type"], starts["shape"]
    _refuse_if(count < 0, "starts")
    axes = integers(node.attr("axes", list(range(count))), dtype)
    rest = [
        node.parameter(at) if node.has_input(at) else default
        for at, default in ((3, axes), (4, integers([1] * count, dtype)))
    ]
    return _call("StridedSliceV2", node, [node.input(0), starts, ends, *rest])


@maps("Pad")
def _pad(node: OnnxNode) -> Call:
    node.require("mode", "constant", *_PAD_MODES)
    node.require("value", 0.0)
    _refuse_if(node.has_input(3), "axes")
    pads = node.parameter(1) if node.has_input(1) else integers(node.attr("pads"))
    inputs = [node.input(0), pads, *([node.parameter(2)] if node.has_input(2) else [])]
    mode = node.attr("mode", "constant")
    return _call("PadV3", node, inputs, mode=mode, paddings_contiguous=False)


@maps("Gather")
def _gather(node: OnnxNode) -> Call:
    inputs = [*node.every_input(), integers([node.attr("axis", 0)])]
    return _call("GatherV2", node, inputs, negative_index_support=True)


@maps("GatherElements")
def _gather_elements(node: OnnxNode) -> Call:
    return _call("GatherElements", node, dim=node.attr("axis", 0))


@maps("GatherND")
def _gather_nd(node: OnnxNode) -> Call:
    node.require("batch_dims", 0)
    return _call("GatherNd", node)


@maps("ScatterElements")
def _scatter_elements(node: OnnxNode) -> Call:
    node.require("reduction", "none", "none", "add", "mul")
    reduction = node.attr("reduction", "none")
    return _call("ScatterElements", node, axis=node.attr("axis", 0), reduction=reduction)


@maps("CumSum")
def _cumsum(node: OnnxNode) -> Call:
    flags = {name: bool(node.attr(name)) for name in ("exclusive", "reverse")}
    return _call("Cumsum", node, [node.input(0), node.parameter(1)], **flags)


@maps("ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd")
def _reduce(node: OnnxNode) -> Call:
    axes = node.integers("axes", 1)
    if not axes and node.attr("noop_with_empty_axes"):
        return _call("Identity", node, [node.input(0)])
    inputs = [node.input(0), integers(axes or list(range(len(node.shape()))))]
    return _call(node.op, node, inputs, keep_dims=bool(node.attr("keepdims", 1)))


@maps("ArgMax", "ArgMin")
def _arg_extreme(node: OnnxNode) -> Call:
    node.require("keepdims", 1, 0)
    node.require("select_last_index", 0)
    op = "ArgMaxV2" if node.op == "ArgMax" else "ArgMin"
    return _call(op, node, [node.input(0), integers(node.attr("axis", 0))])


@maps("TopK")
def _top_k(node: OnnxNode) -> Call:
    [k] = (node.integers("k", 1) or []) if node.has_input(1) else [node.attr("k")]
    flags = {name: bool(node.attr(name, 1)) for name in ("sorted", "largest")}
    outputs = [node.output(0), node.output(1) | {"type": "int32"}]  # CANN's indices are narrower
    attrs = flags | {"dim": node.attr("axis", -1)}
    return Call("TopK", [node.input(0), integers(k)], outputs, attrs)


@maps("MatMul")
def _matmul(node: OnnxNode) -> Call:
    ranks = len(node.shape(0)), len(node.shape(1))
    _refuse_if(min(ranks) < 2, "shape")
    return _call("MatMulV2" if max(ranks) == 2 else "BatchMatMulV2", node)


@maps("Gemm")
def _gemm(node: OnnxNode) -> Call:
    node.require("alpha", 1.0)
    inputs = [node.input(0), node.input(1)]
    if node.has_input(2):
        node.require("beta", 1.0)
        _refuse_if(node.shape(2) != node.output()["shape"][1:], "C")
        inputs.append(node.input(2))
    turned = [bool(node.attr(name)) for name in ("transA", "transB")]
    return _call("MatMulV2", node, inputs, transpose_x1=turned[0], transpose_x2=turned[1])


@maps("LayerNormalization")
def _layer_norm(node: OnnxNode) -> Call:
    x, axis = node.input(0), node.attr("axis", -1) % len(node.shape())
    _refuse_if(not node.has_input(2), "B")
    _refuse_if(not node.shape(1) == node.shape(2) == x["shape"][axis:], "Scale")
    statistic = tensor(x["type"], x["shape"][:axis] + [1] * len(x["shape"][axis:]))
    attrs = {"begin_norm_axis": axis, "begin_params_axis": axis}
    attrs["epsilon"] = node.attr("epsilon", 1e-5)
    return Call("LayerNorm", node.every_input(), [node.output(), statistic, statistic], attrs)


def _on_image(op: str, node: OnnxNode, others: Sequence[Json] = (), /, **attrs: Any) -> Call:
    _refuse_if(len(node.shape()) != _IMAGE_RANK, "shape")
    _refuse_if(len(node.outputs) > 1, "outputs")
    return Call(op, [node.input(0, "NCHW"), *others], [node.output(0, "NCHW")], attrs)


def _window(node: OnnxNode, kernel: list[int]) -> dict[str, Any]:
    """ONNX pads are top, left, bottom, right; CANN's are top, bottom, left, right."""
    _refuse_if(len(node.shape()) != _IMAGE_RANK, "shape")
    strides, dilations = node.attr("strides", [1, 1]), node.attr("dilations", [1, 1])
    top, left, bottom, right = node.attr("pads", [0] * 4)
    pads = [top, bottom, left, right]
    if (auto := node.attr("auto_pad", "NOTSET")).startswith("SAME"):
        _refuse_if(-1 in node.shape()[2:] + kernel, "auto_pad")
        pads = []
        for size, k, step, gap in zip(node.shape()[2:], kernel, strides, dilations, strict=True):
            total = max((-(-size // step) - 1) * step + (k - 1) * gap + 1 - size, 0)
            pads += sorted([total // 2, total - total // 2], reverse=auto == "SAME_LOWER")
    return {"strides": [1, 1, *strides], "pads": pads, "data_format": "NCHW"}


@maps("Conv")
def _conv(node: OnnxNode) -> Call:
    weights = [node.input(1, "NCHW"), *([node.input(2)] if node.has_input(2) else [])]
    attrs = _window(node, node.shape(1)[2:])
    dilations = [1, 1, *node.attr("dilations", [1, 1])]
    groups = node.attr("group", 1)
    return _on_image("Conv2D", node, weights, dilations=dilations, groups=groups, **attrs)


@maps("MaxPool", "AveragePool")
def _pool(node: OnnxNode) -> Call:
    kernel = node.attr("kernel_shape")
    attrs = _window(node, kernel) | {"padding_mode": "CALCULATED"}
    node.require("dilations", [1, 1])
    attrs |= {"ksize": [1, 1, *kernel], "ceil_mode": bool(node.attr("ceil_mode"))}
    if node.op == "MaxPool":
        return _on_image("MaxPoolV3", node, **attrs)
    return _on_image("AvgPoolV2", node, exclusive=not node.attr("count_include_pad"), **attrs)


@maps("GlobalAveragePool", "GlobalMaxPool")
def _global_pool(node: OnnxNode) -> Call:
    op = "ReduceMax" if node.op == "GlobalMaxPool" else "ReduceMean"
    axes = integers(list(range(2, len(node.shape()))))
    return _call(op, node, [node.input(0), axes], keep_dims=True)


@maps("BatchNormalization")
def _batch_norm(node: OnnxNode) -> Call:
    node.require("training_mode", 0)
    return _on_image("BNInfer", node, node.every_input()[1:], epsilon=node.attr("epsilon", 1e-5))


@maps("DepthToSpace", "SpaceToDepth")
def _blocks(node: OnnxNode) -> Call:
    mode = {"mode": node.attr("mode", "DCR")} if node.op == "DepthToSpace" else {}
    return _on_image(node.op, node, block_size=node.attr("blocksize"), data_format="NCHW", **mode)


@maps("Resize")
def _resize(node: OnnxNode) -> Call:
    """Only what `torch.nn.Upsample` exports, since ONNX has many more ways to round."""
    _refuse_if(node.opset < 11 or len(node.shape()) != _IMAGE_RANK, "shape")
    shape = node.output()["shape"]
    _refuse_if(shape[:2] != node.shape()[:2] or -1 in shape[2:], "sizes")
    # With a fractional scale, ONNX samples by that scale rather than by the ratio of the sizes.
    whole = all(
        old > 0 and new % old == 0 for old, new in zip(node.shape()[2:], shape[2:], strict=True)
    )
    _refuse_if(not node.has_input(3) and not whole, "scales")
    node.require("antialias", 0)
    node.require("mode", "nearest", "nearest", "linear")
    setting = "coordinate_transformation_mode"
    dtype = {}
    if node.attr("mode", "nearest") == "nearest":
        op = "ResizeNearestNeighborV2"
        node.require(setting, "half_pixel", "asymmetric")
        node.require("nearest_mode", "round_prefer_floor", "floor")
    else:
        op, dtype = "ResizeBilinearV2", {"dtype": ATC_DTYPES[node.output()["type"]]}
        node.require(setting, "half_pixel", "asymmetric", "half_pixel", "align_corners")
    way = node.attr(setting, "half_pixel")
    flags = {"align_corners": way == "align_corners", "half_pixel_centers": way == "half_pixel"}
    return _on_image(op, node, [integers(shape[2:])], **flags, **dtype)
