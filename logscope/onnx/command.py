"""The command that would convert the model. What the user must choose is in angle brackets."""

import shlex
from pathlib import Path

from logscope.onnx.atc.command_line import Command
from logscope.onnx.inputs import InputShapes, suggested_entry


def atc_command(path: str, shapes: InputShapes, soc: str | None) -> str:
    entries = (suggested_entry(*each, shapes) for each in shapes.declared.items())
    options = {
        "model": path,
        "framework": "5",
        "output": str(Path(path).with_suffix("")),
        "soc_version": soc or "<chip>",
        "input_shape": ";".join(entries),
    }
    return str(Command(["atc"], {name: value for name, value in options.items() if value}))


def horizon_command(path: str, shapes: InputShapes, march: str, compiler: str) -> str | None:
    """The toolchain's own check. This form takes the shapes in the model, which must be fixed."""
    dims = (dim for shape in shapes.declared.values() for dim in shape or ())
    if compiler != "hb_compile" or not all(isinstance(dim, int) and dim for dim in dims):
        return None
    return shlex.join([compiler, "-m", path, "--march", march])
