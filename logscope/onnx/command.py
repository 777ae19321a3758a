"""The command that would convert the model. What the user must choose is in angle brackets."""

import shlex
from pathlib import Path

from logscope.onnx.graph import Model
from logscope.onnx.inputs import InputShapes, declared_shapes, suggested_entry


def atc_command(path: str, model: Model, shapes: InputShapes, soc: str | None) -> str:
    entries = (suggested_entry(*each, shapes) for each in declared_shapes(model).items())
    options = {
        "model": path,
        "framework": "5",
        "output": str(Path(path).with_suffix("")),
        "soc_version": soc or "<chip>",
        "input_shape": ";".join(entries),
    }
    words = (f"--{name}={shlex.quote(value)}" for name, value in options.items() if value)
    return " ".join(["atc", *words])


def horizon_command(path: str, march: str, compiler: str) -> str | None:
    """The toolchain's own check."""
    if compiler != "hb_compile":
        return None
    return shlex.join([compiler, "-m", path, "--march", march])
