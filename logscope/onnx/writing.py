"""Carry out --extract, and --fix with the options that imply it."""

import os
from typing import NamedTuple

from onnx import ModelProto

from logscope.errors import UsageError
from logscope.messages import Language, say
from logscope.onnx.analysis import open_model
from logscope.onnx.extracting import extract
from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model
from logscope.onnx.inference import VALUE_UNREAD
from logscope.onnx.names import Finder
from logscope.onnx.options import ModelOptions
from logscope.onnx.reading import LARGEST_FILE, read_model
from logscope.onnx.repairs import repair
from logscope.onnx.rewrites.choosing import rewrite, shapes_after
from logscope.onnx.structure import checker_refusal, gist
from logscope.onnx.weights import External, check_weights, files_of, folder_of, lighten
from logscope.saving import refuse_overwrite, saving


class Written(NamedTuple):
    proto: ModelProto
    size: int
    options: ModelOptions  # the options that apply to the new file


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
        options = options._replace(input_shape=None)  # the new file has the shapes built in
        changes = []
    else:
        _keep_beside_weights(path, output, analysis.externals, language)
        concat = finder.one(options.flatten, language) if options.flatten else None
        changes = repair(analysis, whole, concat, language)
        proto, rewritten = rewrite(whole.proto, analysis, options, faults)
        changes = [*changes, *rewritten] or [faults.say("nothing-to-fix")]
        if options.cut or options.open_batch:
            options = options._replace(input_shape=shapes_after(proto, analysis.shapes))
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
