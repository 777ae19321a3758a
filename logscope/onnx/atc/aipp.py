"""The AIPP file of `--insert_op_conf`, by itself and against the input that it feeds."""

from pathlib import Path
from typing import Any

from google.protobuf import text_format

from logscope.onnx.atc.command_line import Command
from logscope.onnx.atc.profiles import IMAGE, Shapes, open_places
from logscope.onnx.faults import Faults
from logscope.onnx.ge_messages import new_message
from logscope.onnx.shape_option import Entries, is_open

_STATIC, _DYNAMIC = 1, 2
_YUV420SP = 1
_LARGEST_FILE = 2**20
_LARGEST_SIDE = 4096
_MOST_PADDING = 32
_PADS = {"h": ("top", "bottom"), "w": ("left", "right")}


def check_aipp(
    command: Command, shapes: Shapes | None, inputs: Entries | None, outer: Faults
) -> None:
    """`inputs` are the model's own, in order, when it was read."""
    path = command.get("insert_op_conf")
    faults = Faults(path, outer.language)
    configs = _read(Path(path), faults)
    fed = [config.related_input_name or config.related_input_rank for config in configs]
    if len(set(fed)) < len(fed):
        faults.add("aipp-input-twice", codes=["E10052"])
    for config in configs:
        if _is_whole(config, faults) and config.aipp_mode == _STATIC:
            _check_limits(config, faults)
        if command.has(IMAGE):
            _check_open_image(config, faults)
        if inputs is None or config.related_input_name:  # such names are Caffe's
            continue
        if (rank := config.related_input_rank) < len(inputs):
            name = list(inputs)[rank]
            _check_input(config, name, inputs[name], command, shapes, faults)
        else:
            faults.add("aipp-no-such-input", codes=["E10052"], rank=rank, n=len(inputs))
    outer.findings += faults.findings


def _read(path: Path, faults: Faults) -> list[Any]:
    message = new_message("InsertNewOps")
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
            raise text_format.ParseError(faults.say("atc.not-aipp"))
        text_format.Parse(path.read_text("utf-8-sig", errors="replace"), message)
    except text_format.ParseError as error:
        reason = str(error).split(" : ", 1)[-1].rstrip(".")
        faults.add("aipp-unreadable", line=error.GetLine(), reason=reason)
        return []
    except OSError as error:
        faults.add("aipp-unreadable", reason=error.strerror)
        return []
    if not message.aipp_op:
        faults.add("aipp-empty")
    return list(message.aipp_op)


def _is_whole(config: Any, faults: Faults) -> bool:
    for field, value in config.ListFields():
        if hasattr(value, "append") and len(value) > 1 and field.name != "input_edge_idx":
            faults.add("aipp-field-repeated", codes=["E10052"], field=field.name)
    needs = {_STATIC: "input_format", _DYNAMIC: "max_src_image_size"}
    needed = needs.get(config.aipp_mode, "aipp_mode")
    if not getattr(config, needed):
        faults.add("aipp-field-missing", codes=["E10052"], field=needed)
    return bool(getattr(config, needed))


def _check_limits(config: Any, faults: Faults) -> None:
    for axis, edges in _PADS.items():
        limits = {f"src_image_size_{axis}": _LARGEST_SIDE}
        if config.crop:
            limits |= {f"crop_size_{axis}": _LARGEST_SIDE, f"load_start_pos_{axis}": 4095}
        if config.padding:
            limits |= {f"{edge}_padding_size": _MOST_PADDING for edge in edges}
        for field, most in limits.items():
            if not 0 <= (value := getattr(config, field)) <= most:
                faults.add("aipp-out-of-range", field=field, value=value, most=most)
        source = getattr(config, field := f"src_image_size_{axis}")
        if config.input_format == _YUV420SP and source % 2:
            faults.add("aipp-odd-size", field=field, value=source)
        end = getattr(config, f"load_start_pos_{axis}") + getattr(config, f"crop_size_{axis}")
        if config.crop and 0 < source < end:
            faults.add("aipp-crop-outside", axis=axis, end=end, source=source)


def _check_open_image(config: Any, faults: Faults) -> None:
    sizes = ("src_image_size_w", "src_image_size_h") if config.aipp_mode == _STATIC else ()
    if fields := [field for field in ("crop", "padding", *sizes) if getattr(config, field)]:
        faults.add("aipp-with-image-sizes", codes=["E10052"], fields=faults.listed(fields))


def _check_input(
    config: Any, name: str, dims: list[str], command: Command, shapes: Shapes | None, faults: Faults
) -> None:
    if name in command.get("input_fp16_nodes").split(";"):
        faults.add("aipp-with-fp16", codes=["E10034"], input=name)
    if config.aipp_mode != _STATIC:
        return
    if shapes and shapes.has_ranges and is_open(dims):
        faults.add("aipp-with-range", input=name)
    places = open_places(command, IMAGE)
    if len(dims) != 4 or len(places) != 2 or config.resize:
        return
    needed = [dims[at] for at in places]
    made = [_output_size(config, axis) for axis in _PADS]
    pairs = list(zip(made, needed, strict=True))
    if any(size and wanted.isdecimal() and size != int(wanted) for size, wanted in pairs):
        given = "x".join(str(size or wanted) for size, wanted in pairs)
        fields = "crop_size" if config.crop else "src_image_size"
        faults.add(
            "aipp-size-differs", input=name, given=given, needed="x".join(needed), fields=fields
        )


def _output_size(config: Any, axis: str) -> int:
    """0 when AIPP takes it from the model."""
    size: int = getattr(config, f"crop_size_{axis}" if config.crop else f"src_image_size_{axis}")
    pads = (getattr(config, f"{edge}_padding_size") for edge in _PADS[axis])
    return size + sum(pads) if size and config.padding else size
