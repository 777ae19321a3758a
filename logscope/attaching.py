"""Join a log's diagnosis with the files that the converter was given."""

import os

from logscope.findings import Report
from logscope.messages import Language


def attach_sources(
    report: Report,
    language: Language,
    model: str | os.PathLike[str] | None = None,
    singleop: str | os.PathLike[str] | None = None,
    input_shape: str | None = None,
    chip: str | None = None,
) -> Report:
    """A file that cannot be read is listed among the inputs, and the log's findings stand.

    `chip` is the soc_version of the machine that ran the model, if that is known.
    """
    if model:
        from logscope.onnx import attach_model

        report = attach_model(report, os.fspath(model), language, input_shape, chip)
    if singleop:
        from logscope.singleop import attach_description

        report = attach_description(report, os.fspath(singleop), language)
    return report
