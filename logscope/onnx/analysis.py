"""The checks that hold for any converter: weights, input shapes, structure and inference."""

from typing import NamedTuple

from onnx import ModelProto

from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model
from logscope.onnx.inference import infer
from logscope.onnx.inputs import InputShapes, apply_input_shapes
from logscope.onnx.reading import read_model
from logscope.onnx.shape_propagation import propagate_shapes
from logscope.onnx.shapes import check_shapes
from logscope.onnx.structure import check_structure
from logscope.onnx.weights import External, check_weights, lighten


class Analysis(NamedTuple):
    model: Model
    shapes: InputShapes
    externals: list[External]


def analyse(
    proto: ModelProto, input_shape: str | None, faults: Faults, fold: bool = True
) -> Analysis:
    """This takes the weights out of `proto`. With `fold`, computed shapes are followed too."""
    model = Model(proto)
    externals = lighten(model)
    check_weights(externals, faults)
    shapes = apply_input_shapes(model, input_shape, faults)
    broken = check_structure(model, faults)
    inference = infer(model, broken, shapes.resized)
    if fold:
        failed = {*broken, *inference.shape_faults, *inference.dtype_faults}
        inference.shape_faults.update(propagate_shapes(model, failed))
    check_shapes(model, inference, shapes.resized, faults)
    return Analysis(model, shapes, externals)


def open_model(faults: Faults, input_shape: str | None) -> Analysis:
    """Analyse the file that `faults` is for."""
    return analyse(read_model(faults.path, faults.language)[0], input_shape, faults)
