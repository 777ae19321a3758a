"""The checks that hold for any converter: weights, input shapes, structure and inference."""

import re
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from onnx import ModelProto

from logscope.findings import Finding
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
    proto: ModelProto,
    input_shape: str | None,
    faults: Faults,
    fold: bool = True,
    trial: bool = True,
) -> Analysis:
    """This takes the weights out of `proto`. With `fold`, computed shapes are followed too."""
    model = Model(proto)
    externals = lighten(model)
    check_weights(externals, faults)
    untouched = deepcopy(proto) if trial and re.search("-1|~", input_shape or "") else None
    shapes = _check_graph(model, input_shape, faults, fold)
    # An open size hides the nodes that have the old one built in, so another size is tried.
    sound = all(finding.severity != "error" for finding in faults.findings)
    if untouched is not None and sound and (option := shapes.trial()):
        note = faults.say("tried", option=option)
        faults.findings += (
            replace(finding, notes=[note, *finding.notes])
            for finding in faults_at(untouched, option, faults)
        )
    return Analysis(model, shapes, externals)


def faults_at(light: ModelProto, input_shape: str, faults: Faults) -> list[Finding]:
    """The shape errors of a model without weights, at these input shapes."""
    tried = Faults(faults.path, faults.language)
    _check_graph(Model(deepcopy(light)), input_shape, tried, True)
    return [each for each in tried.findings if (each.severity, each.category) == ("error", "shape")]


def _check_graph(model: Model, input_shape: str | None, faults: Faults, fold: bool) -> InputShapes:
    shapes = apply_input_shapes(model, input_shape, faults)
    broken = check_structure(model, faults)
    inference = infer(model, broken, shapes.resized)
    if fold:
        failed = {*broken, *inference.shape_faults, *inference.dtype_faults}
        inference.shape_faults.update(propagate_shapes(model, failed))
    check_shapes(model, inference, shapes.resized, faults)
    return shapes


def open_model(faults: Faults, input_shape: str | None) -> Analysis:
    """Analyse the file that `faults` is for."""
    return analyse(read_model(faults.path, faults.language)[0], input_shape, faults)
