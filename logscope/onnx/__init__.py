"""Look inside an ONNX model. `onnx` is optional and slow to import, so it is loaded on use."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from logscope.errors import UsageError
from logscope.findings import Report
from logscope.messages import Language, say
from logscope.onnx.options import ModelOptions

if TYPE_CHECKING:
    from logscope.onnx.report import ModelReport

__all__ = [
    "ModelOptions",
    "attach_model",
    "check_model",
    "is_om",
    "no_onnx_message",
    "require_onnx",
]


def check_model(path: str, language: Language, options: ModelOptions) -> "ModelReport":
    """What would stop the model's conversion. Writes `options.output` when asked to."""
    require_onnx(language)
    from logscope.onnx import checking

    return checking.check(path, language, options)


def is_om(path: str) -> bool:
    """By how it starts, or else by its name."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if file.read(4) == b"IMOD":
                    return True
    return path.lower().endswith(".om")


def attach_model(
    report: Report,
    path: str,
    language: Language,
    input_shape: str | None = None,
    chip: str | None = None,
) -> Report:
    """The report, with each failing node drawn, or with an om's side of a mismatch."""
    try:
        require_onnx(language)
    except UsageError as error:  # the log's own diagnosis still stands
        return replace(report, notices=[*report.notices, str(error)])
    if is_om(path):
        from logscope.onnx import om_report

        return om_report.attach(report, path, language, chip)
    from logscope.onnx import attaching

    return attaching.attach(report, path, language, input_shape)


def require_onnx(language: Language) -> None:
    if find_spec("onnx") is None:
        raise UsageError(no_onnx_message(language))


def no_onnx_message(language: Language) -> str:
    return say("model.no-onnx", language, python=sys.executable)
