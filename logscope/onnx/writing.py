"""Carry out --extract, and --fix with the options that imply it."""

import os
import sys
from importlib.util import find_spec
from typing import NamedTuple

from onnx import ModelProto

from logscope.errors import UsageError
from logscope.knowledge.tables import table
from logscope.messages import Language, say
from logscope.onnx.analysis import Analysis, open_model
from logscope.onnx.extracting import extract
from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model
from logscope.onnx.inference import VALUE_UNREAD
from logscope.onnx.marches import march_limits, reported_opsets
from logscope.onnx.names import Finder
from logscope.onnx.options import ModelOptions
from logscope.onnx.reading import LARGEST_FILE, read_model
from logscope.onnx.repairs import repair
from logscope.onnx.shape_option import write_entries
from logscope.onnx.structure import checker_refusal, gist
from logscope.onnx.weights import External, check_weights, files_of, folder_of, lighten
from logscope.saving import refuse_overwrite, saving


class Written(NamedTuple):
    proto: ModelProto
    size: int
    options: ModelOptions  # those that hold for the new file


def check_request(path: str, options: ModelOptions, language: Language) -> None:
    mending = options.fix or options.flatten or options.rewrites
    if options.extract and mending:
        raise UsageError(say("model.extract-alone", language))
    if bool(options.extract or mending) != bool(options.output):
        raise UsageError(
            say("model.output-unused" if options.output else "model.no-output", language)
        )
    if options.output:
        refuse_overwrite(options.output, [path], language)


def write(path: str, output: str, options: ModelOptions, faults: Faults) -> Written | None:
    """None when repairs could not make the model valid; the notices then say so."""
    language = faults.language
    analysis = open_model(Faults(path, language), options.input_shape)
    whole = Model(read_model(path, language)[0])  # the analysis took the weights out of its own
    inputs = files_of(path, analysis.externals)
    refuse_overwrite(output, inputs, language)
    finder = Finder(analysis.model)
    if options.extract:
        node = finder.one(options.extract, language)
        proto = extract(node, analysis.model, whole, faults)
        options = options._replace(input_shape=None)  # it is part of the new file
        changes = []
    else:
        _keep_beside_weights(path, output, analysis.externals, language)
        concat = finder.one(options.flatten, language) if options.flatten else None
        changes = repair(analysis, whole, concat, language)
        proto, rewritten = _rewrite(whole.proto, analysis, options, faults)
        changes = [*changes, *rewritten] or [faults.say("nothing-to-fix")]
        if options.cut and options.input_shape:  # the cut may have dropped inputs
            left = {each.name for each in proto.graph.input}
            entries = {name: dims for name, dims in analysis.shapes.given.items() if name in left}
            options = options._replace(input_shape=write_entries(entries))
    data = proto.SerializeToString()
    if len(data) > LARGEST_FILE:
        raise UsageError(f"{output}: {faults.say('too-large')}")
    if not options.extract and (complaint := _invalidity(data, output, language)):
        faults.notice("not-written", path=output, reason=complaint)
        return None
    with saving(output, inputs, language) as file:
        file.write(data)
    faults.notices += changes
    faults.notice("written", path=output)
    return Written(proto, len(data), options)


def _rewrite(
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


def _newest_opset(options: ModelOptions, language: Language) -> int:
    """That every toolchain which was named takes."""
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


def _keep_beside_weights(
    path: str, output: str, externals: list[External], language: Language
) -> None:
    if externals and folder_of(os.path.realpath(output)) != folder_of(path):
        beside = os.path.join(os.path.dirname(path), os.path.basename(output))
        raise UsageError(say("model.weights-stay", language, path=beside))


def _invalidity(data: bytes, output: str, language: Language) -> str | None:
    """Why the full checker would refuse the file. The weight files are checked apart."""
    faults = Faults(output, language)
    model = Model(ModelProto.FromString(data))
    check_weights(lighten(model), faults)
    if errors := [finding for finding in faults.findings if finding.severity == "error"]:
        return errors[0].title
    complaint = checker_refusal(model, full=True)
    return gist(complaint) if complaint and VALUE_UNREAD not in complaint.split("\n")[0] else None
