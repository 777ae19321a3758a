"""Look inside an ONNX model. `onnx` is optional and slow to import, so it is loaded on use."""

import sys
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from logscope.errors import UsageError
from logscope.findings import Report
from logscope.messages import Language, say
from logscope.onnx.options import ModelOptions

if TYPE_CHECKING:
    from logscope.onnx.report import ModelReport

__all__ = ["ModelOptions", "attach_model", "check_model", "require_onnx"]


def check_model(path: str, language: Language, options: ModelOptions) -> "ModelReport":
    """What would stop the model's conversion. Writes `options.output` when asked to."""
    require_onnx(language)
    from logscope.onnx import checking

    return checking.check(path, language, options)


def attach_model(
    report: Report, path: str, language: Language, input_shape: str | None = None
) -> Report:
    """The report, with each failing node found in the model and drawn."""
    try:
        require_onnx(language)
    except UsageError as error:  # the log's own diagnosis still stands
        return replace(report, notices=[*report.notices, str(error)])
    from logscope.onnx import attaching

    return attaching.attach(report, path, language, input_shape)


def require_onnx(language: Language) -> None:
    if find_spec("onnx") is None:
        raise UsageError(say("model.no-onnx", language, python=sys.executable))
