"""Which verified changes the options call for, and whether the model can be run for them."""

import sys
from importlib.util import find_spec

from onnx import ModelProto

from logscope.errors import UsageError
from logscope.knowledge.tables import table
from logscope.messages import Language
from logscope.onnx.analysis import Analysis
from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model
from logscope.onnx.inputs import InputShapes
from logscope.onnx.marches import march_limits, reported_opsets
from logscope.onnx.options import ModelOptions
from logscope.onnx.repairs import drop_imports
from logscope.onnx.shape_option import write_entries
from logscope.onnx.weights import External, check_weights
from logscope.tensors.shapes import count_elements


def rewrite(
    proto: ModelProto, analysis: Analysis, options: ModelOptions, faults: Faults
) -> tuple[ModelProto, list[str]]:
    """A change that was asked for is made or refused. Lowering an opset unasked is only tried."""
    newest = _newest_opset(options, faults.language)
    too_new = options.opset is None and analysis.model.opsets.get("", 0) > newest
    if not (options.rewrites or too_new):
        return proto, []
    if obstacle := _obstacle(analysis.externals, faults):
        if options.rewrites:
            raise UsageError(obstacle)
        return proto, [faults.say("rewrites.opset-kept", reason=obstacle)]
    from logscope.onnx.rewrites.steps import Rewriter, Unverified

    rewriter = Rewriter(proto, analysis.shapes.given, faults)
    try:
        if options.cut:
            rewriter.cut_before(options.cut)
            rewriter.changes += drop_imports(Model(rewriter.proto), faults.language)
        for request in options.casts:
            rewriter.cast(request)
        if options.opset is not None:
            rewriter.change_opset(options.opset)
        if options.open_batch:
            rewriter.open_batch()
    except Unverified as error:
        raise UsageError(
            faults.say("rewrites.refused", path=options.output, reason=error)
        ) from error
    try:
        if too_new:
            rewriter.change_opset(newest)
    except Unverified as error:
        rewriter.changes.append(faults.say("rewrites.opset-kept", reason=error))
    return rewriter.proto, rewriter.changes


def shapes_after(proto: ModelProto, shapes: InputShapes) -> str:
    """The `--input_shape` for the inputs that are left. An opened batch keeps its old size."""
    fixed = {n: list(map(str, s)) for n, s in shapes.declared.items() if s and count_elements(s)}
    left = {each.name for each in proto.graph.input}
    return write_entries({n: dims for n, dims in (fixed | shapes.given).items() if n in left})


def _newest_opset(options: ModelOptions, language: Language) -> int:
    """The newest opset that every named toolchain accepts."""
    lists = [table("onnx-parsers")["documented"]] if options.for_ascend else []
    if options.march:
        lists += [
            march_limits(options.march, language).get("opsets"),
            reported_opsets(options.march),
        ]
    return int(min((max(opsets) for opsets in lists if opsets), default=sys.maxsize))


def _obstacle(externals: list[External], faults: Faults) -> str | None:
    """Why the model cannot be run. Weights outside its folder are never opened."""
    if find_spec("onnxruntime") is None:
        return faults.say("rewrites.no-runtime", python=sys.executable)
    check_weights(externals, weights := Faults(faults.path, faults.language))
    return weights.findings[0].title if weights.findings else None
