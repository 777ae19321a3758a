"""`logscope check` for a model: run every check that the options call for."""

import os

from onnx import ModelProto

from logscope.errors import UsageError
from logscope.findings import Input
from logscope.messages import Language
from logscope.onnx import chips, horizon, writing
from logscope.onnx.analysis import Analysis, analyse
from logscope.onnx.atc.values import NOT_IN_PATHS
from logscope.onnx.command import atc_command, horizon_command
from logscope.onnx.data_shapes import check_data_shapes
from logscope.onnx.faults import Faults
from logscope.onnx.inputs import check_inputs
from logscope.onnx.kernels import check_kernels
from logscope.onnx.marches import march_limits
from logscope.onnx.names import check_names
from logscope.onnx.options import ModelOptions
from logscope.onnx.parsers import check_parsers
from logscope.onnx.plugins import check_plugins
from logscope.onnx.reading import UnreadableModel, WrongSize, read_model
from logscope.onnx.report import ModelReport
from logscope.onnx.toolkit import Toolkit


def check(path: str, language: Language, options: ModelOptions) -> ModelReport:
    """The report is on the file that was written, if one was."""
    writing.check_request(path, options, language)
    if options.march:
        march_limits(options.march, language)
    faults = Faults(path, language)
    proto, file = load(faults)
    if proto is not None and options.output:
        try:
            written = writing.write(path, options.output, options, faults)
        except UnicodeDecodeError as error:
            raise UsageError(faults.say("names-not-utf8")) from error
        if written:
            proto, file = written.proto, Input(options.output, written.size)
            faults.path, options = options.output, written.options
    if proto is None:
        return ModelReport(faults.findings, [file])
    return _report(proto, file, options, faults)


def load(faults: Faults) -> tuple[ModelProto | None, Input]:
    """Read the model. If there is none, a finding or the returned input says why."""
    try:
        proto, size = read_model(faults.path, faults.language)
    except WrongSize as error:
        faults.add("onnx-file-size", codes=["E19015", "E13015"], size=error.size)
        return None, Input(faults.path, max(error.size, 1))
    except UnicodeDecodeError as error:
        raise UsageError(faults.say("names-not-utf8")) from error
    except UnreadableModel as error:
        return None, Input(faults.path, skipped=str(error), unread=True)
    if not proto.HasField("graph"):
        faults.add("onnx-no-graph", codes=["E16004"])
        return None, Input(faults.path, size)
    return proto, Input(faults.path, size)


def _report(proto: ModelProto, file: Input, options: ModelOptions, faults: Faults) -> ModelReport:
    # Following computed shapes costs as much as all the rest, so a plain check does without.
    fold = bool(options.input_shape or options.march or options.output)
    analysis = analyse(proto, options.input_shape, faults, fold)
    commands, placements = [], []
    if options.for_ascend:
        check_for_atc(analysis, options.soc, options.cann, faults)
        commands.append(_check_chip(analysis, options, faults))
    if options.march:
        placements = horizon.check_horizon(analysis.model, options.march, faults)
        compiler = march_limits(options.march, faults.language)["compiler"]
        commands += filter(
            None, [horizon_command(faults.path, analysis.shapes, options.march, compiler)]
        )
    findings = sorted(faults.findings, key=lambda finding: finding.severity != "error")
    return ModelReport(findings, [file], faults.notices, placements=placements, commands=commands)


def check_for_atc(analysis: Analysis, soc: str | None, cann: str | None, faults: Faults) -> None:
    """The model against ATC's limits. The chip's name is judged apart."""
    model = analysis.model
    for side, ends in (("input", model.root.graph.input), ("output", model.root.graph.output)):
        if not ends:
            faults.add(f"onnx-no-{side}", codes=["E16001"])
    check_names(model, faults)
    check_parsers(model, faults)
    check_plugins(model, faults)
    check_inputs(model, analysis.shapes, faults)
    toolkit = Toolkit.find(cann) if cann else None
    if cann and not toolkit:
        faults.notice("no-toolkit", folder=cann)
    family = chips.check_chip(soc, toolkit, Faults(faults.path, faults.language)) if soc else None
    if soc and chips.refuses_ranges(family):
        check_data_shapes(model, soc, faults)
    if soc and family and toolkit:
        check_kernels(model, toolkit, soc, family, faults)
    if toolkit and not soc:
        faults.notice("kernels-need-soc")
    elif soc and not cann:
        faults.notice("kernels-need-toolkit")


def _check_chip(analysis: Analysis, options: ModelOptions, faults: Faults) -> str:
    """Returns the command to run next."""
    soc, shapes = options.soc, analysis.shapes
    toolkit = Toolkit.find(options.cann) if options.cann else None
    family = chips.check_chip(soc, toolkit, faults) if soc else None
    if chips.refuses_ranges(family) and shapes.is_dynamic:  # with no list of sizes, -1 is a range
        faults.add("onnx-input-range-refused", soc=soc)
    errors = [finding for finding in faults.findings if finding.severity == "error"]
    if shapes.resized and any(finding.category == "shape" for finding in errors):
        shapes = shapes.without(shapes.given)  # the model's own sizes are built into it
    elif family and chips.refuses_ranges(family):
        shapes = shapes.without(name for name in shapes.given if shapes.is_open(name))
    path = faults.path
    if found := NOT_IN_PATHS.search(os.path.realpath(path)) if os.path.isfile(path) else None:
        faults.notice("atc.path-refused", path=os.path.realpath(path), character=repr(found[0]))
        path = "<model>.onnx"
    return atc_command(path, shapes, soc if family else None)
