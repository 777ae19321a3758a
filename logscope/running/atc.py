"""Under `run -- atc ...`, look into the model or the description that atc was given."""

import os
import pickle
from contextlib import suppress

from logscope.attaching import attach_sources
from logscope.findings import Report
from logscope.messages import Language
from logscope.onnx.atc.command_line import ONNX, read_command


def with_atc_sources(report: Report, command: list[str], language: Language) -> Report:
    """The user did not ask for this, so whatever goes wrong leaves the plain report."""
    atc = read_command(command)
    options = atc.options if atc else {}
    model, singleop = options.get("model"), options.get("singleop")
    if model and options.get("framework") != ONNX and not model.endswith(".onnx"):
        model = None
    if not (model or singleop) or not report.errors:
        return report
    # In a process of its own: a model that broke atc can crash onnx's native code, or fill memory.
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        reader, writer = os.pipe()
        if not (pid := os.fork()):
            try:
                os.close(reader)
                with open(writer, "wb") as pipe:
                    shapes = options.get("input_shape")
                    pickle.dump(attach_sources(report, language, model, singleop, shapes), pipe)
            finally:
                os._exit(0)
        os.close(writer)
        with open(reader, "rb") as pipe:
            answer = pipe.read()
        os.waitpid(pid, 0)
        attached: Report = pickle.loads(answer)
        if attached.findings != report.findings:
            return attached
    return report
