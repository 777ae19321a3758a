"""Choose the kind of comparison from what was given, and run it."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from logscope.errors import UsageError
from logscope.messages import Language
from logscope.outputs.dumps import dumps_among
from logscope.outputs.feeds import Files, read_feed, sample_files, with_shapes
from logscope.outputs.files import stem_of, suffix_of
from logscope.outputs.folders import array_files
from logscope.outputs.layers import compare_saved_layers
from logscope.outputs.outputs import Actual, Sample, compare_outputs
from logscope.outputs.readings import DTYPES, Expected
from logscope.outputs.record import Record, Unreadable
from logscope.outputs.report import Comparison, TensorResult, report_on
from logscope.outputs.saved import saved_samples
from logscope.tensors.dtypes import numpy_name

_NOT_FINITE = ("nan", "clamped")
_UNEXPLAINED = ("values", "zeros", "integers", "part", "outliers")


class Options(NamedTuple):
    inputs: Sequence[str] = ()
    input_shape: str | None = None
    dtype: str | None = None
    expected_dtype: str | None = None


def compare(expected: str, actual: str, options: Options, language: Language) -> Comparison:
    record = Record(language)
    dtype, expected_dtype = (_dtype(one, record) for one in (options.dtype, options.expected_dtype))
    is_model = suffix_of(expected) == ".onnx"
    if not is_model and (options.inputs or options.input_shape):
        raise UsageError(record.say("input-without-model"))
    tensors: list[TensorResult] = []
    try:
        with np.errstate(all="ignore"):  # NaN and Inf are among the things to be found
            given = Actual(actual, array_files(actual, record), dtype)
            if is_model:
                tensors = _against_model(expected, given, options, record)
            else:
                tensors = _against_saved(expected, given, expected_dtype or dtype, record)
    except Unreadable as problem:
        record.unread(problem)
    return report_on(record, tensors)


def _dtype(word: str | None, record: Record) -> str | None:
    if word is not None and numpy_name(word) not in DTYPES:
        raise UsageError(record.say("bad-dtype", name=word, names=", ".join(DTYPES)))
    return word and numpy_name(word)


def _without(actual: Actual, others: Sequence[str], record: Record) -> Actual:
    """A reference or an input that lies among the outputs is not one of them."""
    real = set(map(os.path.realpath, others))
    if not (files := [file for file in actual.files if os.path.realpath(file) not in real]):
        raise UsageError(record.say("same-files"))
    return actual._replace(files=files)


def _against_saved(
    expected: str, actual: Actual, dtype: str | None, record: Record
) -> list[TensorResult]:
    files = array_files(expected, record)
    actual = _without(actual, files, record)
    if len(actual.files) > 1 and (dumps := dumps_among(actual.files)):
        if not (references := dumps_among(files)):
            raise Unreadable(expected, "compare.dumps-need-layers")
        return [layer.result for layer in compare_saved_layers(references, dumps, record)]
    samples, names = saved_samples(files, actual, dtype, record)
    whole = files != [expected] or suffix_of(expected) == ".npz"
    return [one.result for one in compare_outputs(samples, names, actual, whole, record)]


def _against_model(
    path: str, actual: Actual, options: Options, record: Record
) -> list[TensorResult]:
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        raise UsageError(record.say("no-runtime", python=sys.executable))
    from logscope.outputs.overflow import overflow_fault
    from logscope.outputs.reference import Reference
    from logscope.outputs.tracing import compare_layers

    reference = Reference(path, record)
    inputs = with_shapes(reference.inputs, options.input_shape, record)
    feeds = sample_files(options.inputs, inputs, record)
    actual = _without(actual, [file for files in feeds for file in files.values()], record)

    def run(files: Files) -> list[Expected]:
        return reference.run(read_feed(files, inputs, record))

    if dumps := dumps_among(actual.files):
        if len(feeds) > 1:
            raise UsageError(record.say("dumps-one-sample"))
        feed = read_feed(feeds[0], inputs, record)
        reference.run(feed)
        layers = compare_layers(reference, feed, dumps, record)
        results = [(name, layer.result) for name, layer in layers.items()]
        # A later layer's NaN may only follow from the first divergence.
        blamed = [fault.facts["name"] for _, fault in record.faults if fault.id == "layer"]
        telling = [(name, result) for name, result in results if name in blamed]
    else:
        samples = [Sample(_sample_names(files), path, partial(run, files)) for files in feeds]
        telling = results = list(compare_outputs(samples, reference.outputs, actual, True, record))
    wrong = {name for name, result in telling if result.state in _UNEXPLAINED}
    not_finite = {name for name, result in telling if result.state in _NOT_FINITE}
    if fault := overflow_fault(reference.graph, reference.peaks, wrong, not_finite):
        record.faults.insert(0, (path, fault))
    return [result for _, result in results]


def _sample_names(files: Files) -> list[str]:
    """msame cuts the first input's name at its last dot, and ais_bench at its first."""
    stem = stem_of(next(iter(files.values()), ""))
    return [stem, stem.partition(".")[0]]
