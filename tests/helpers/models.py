"""Models for the tests, built here. Those that follow a user's report are reconstructed."""

import numpy
import onnx
import onnxruntime
from onnx import parser

from logscope.onnx import ModelOptions, check_model

onnxruntime.set_default_logger_severity(4)

RELU = "g (float[1,3] x) => (float[1,3] y) { [act] y = Relu(x) }"

# Reconstructed from a GroundingDINO conversion: a size that is already [1] is unsqueezed.
CONCAT = """
g (float[2,6] x) => (float[?,?] y) <int64[1] axes = {0}, int64[1] last = {1}, int64[1] rest = {-1}> {
    ["/Shape"] dims = Shape(x)
    ["/Gather"] size = Gather(dims, last)
    ["/Unsqueeze_7"] lifted = Unsqueeze(size, axes)
    ["/Cast"] odd = Cast<to = 7>(lifted)
    ["/Concat_3"] target = Concat<axis = 0>(rest, odd)
    ["/Reshape"] y = Reshape(x, target)
}"""

BRANCHES = """
g (bool c, float[2] x, float[1,2] w) => (float[?] y) {
    [choose] y = If(c) <
        then_branch = t () => (float[?] a) { %s },
        else_branch = e () => (float[?] b) { [other] b = Neg(x) }
    >
}"""


def build(text, opset=13, imports="", ir_version=7):
    return parser.parse_model(
        f'<ir_version: {ir_version}, opset_import: ["": {opset}{imports}]>' + text
    )


def save(model, folder, name="model.onnx"):
    path = folder / name
    path.write_bytes((build(model) if isinstance(model, str) else model).SerializeToString())
    return str(path)


def check(model, folder, language="en", **options):
    return check_model(save(model, folder), language, ModelOptions(**options))


def ids(report):
    return [finding.id for finding in report.findings]


def only(report):
    [finding] = report.findings
    return finding


def minus_one_dims():
    """Reconstructed from how Paddle exports an open dimension."""
    model = build("""g (float[1,1,4] x) => (float[1,4] y) <float[1,4] flat> {
        flat = Flatten<axis = 2>(x)
        rows = Constant<value = float[6,1] {1, 2, 3, 4, 5, 6}>()
        joined = Concat<axis = 1>(flat, rows)
        columns = Constant<value = int64[4] {0, 1, 2, 4}>()
        y = Gather<axis = 1>(joined, columns)
    }""")
    for info in (*model.graph.input, *model.graph.value_info, *model.graph.output):
        for dim in info.type.tensor_type.shape.dim[:-1]:
            dim.dim_value = -1
    return model


def with_external_weights(folder, imports="", size_threshold=100):
    text = """g (float[2,64] x) => (float[4,32] y) <int64[2] to = {4, 32}> {
        [mix] m = MatMul(x, w)
        [fold] y = Reshape(m, to)
    }"""
    model = build(text, imports=imports)
    weights = numpy.random.default_rng(0).random((64, 64), numpy.float32)
    shape = onnx.numpy_helper.to_array(model.graph.initializer.pop())
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, (weights, shape), ("w", "to")))
    path = folder / "model.onnx"
    onnx.save(
        model, path, save_as_external_data=True, location="w.bin", size_threshold=size_threshold
    )
    return str(path)


def outputs(path, **feeds):
    return onnxruntime.InferenceSession(path).run(None, feeds)
