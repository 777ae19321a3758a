"""Time `check` on a 20,000-node graph against onnx's own load and shape inference."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from logscope.onnx import ModelOptions, check_model

BLOCKS = 5000
SHAPE = [1, 8, 4, 4]
ROUNDS = 7
BASELINE = "import onnx, sys; onnx.shape_inference.infer_shapes(onnx.load(sys.argv[1]))"


def build(computed: bool) -> onnx.ModelProto:
    """Half of its nodes are Conv and Reshape, which logscope checks one by one."""
    nodes, last = [], "x"
    weights = [helper.make_tensor("shape", TensorProto.INT64, [4], SHAPE)]
    for block in range(BLOCKS):
        w, conv, mid, add, out = (f"/layers.{block}/{part}" for part in "wcmao")
        weights.append(helper.make_tensor(w, TensorProto.FLOAT, [8, 8, 1, 1], bytes(256), True))
        nodes += [
            helper.make_node("Conv", [last, w], [conv], conv, kernel_shape=[1, 1]),
            helper.make_node("Shape" if computed else "Relu", [conv], [mid], mid),
            helper.make_node("Add", [conv if computed else mid, last], [add], add),
            helper.make_node("Reshape", [add, mid if computed else "shape"], [out], out),
        ]
        last = out
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, SHAPE) for name in ("x", last))
    graph = helper.make_graph(nodes, "blocks", [x], [y], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)


def race(label: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    best = {ours: float("inf"), theirs: float("inf")}
    for _ in range(ROUNDS):
        for job in best:
            start = time.perf_counter()
            job()
            best[job] = min(best[job], time.perf_counter() - start)
    ratio = best[ours] / best[theirs]
    print(f"{label}: logscope {best[ours]:.3f} s, onnx {best[theirs]:.3f} s, ratio {ratio:.2f}")


def python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def measure(path: str, computed: bool, input_shape: str | None) -> None:
    onnx.save(build(computed), path)
    print(f"{'computed' if computed else 'constant'} Reshape targets, --input-shape {input_shape}")
    option = ["--input-shape", input_shape] if input_shape else []
    race(
        "  in one process",
        lambda: check_model(path, "en", ModelOptions(input_shape, "Ascend310P3")),
        lambda: onnx.shape_inference.infer_shapes(onnx.load(path)),
    )
    race(
        "  as commands",
        lambda: python("-m", "logscope", "check", path, "--soc", "Ascend310P3", *option),
        lambda: python("-c", BASELINE, path),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for case in ((False, None), (False, "x:1,8,4,4"), (True, None), (True, "x:1,8,4,4")):
            measure(str(Path(folder, "model.onnx")), *case)
