"""`logscope check`."""

import gc
import os
import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn, TextIO

import typer
from typer.models import OptionInfo

from logscope.cli import options
from logscope.cli.options import Format, help_for
from logscope.cli.output import Presentation, finish, show, writing
from logscope.errors import UsageError
from logscope.findings import Report
from logscope.messages import Language, choose_language, say
from logscope.render.layout import printable
from logscope.render.terminal import write
from logscope.saving import is_stdout, refuse_overwrite

if TYPE_CHECKING:
    from logscope.onnx import ModelOptions
    from logscope.onnx.report import ModelReport

# A file's faults are independent, unlike a log's, so a screenful or two are all shown in full.
_MOST_IN_FULL = 12
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def _option(name: str, metavar: str, *spellings: str, area: str = "singleop") -> OptionInfo:
    info: OptionInfo = typer.Option(
        f"--{name}", *spellings, metavar=metavar, help=help_for(f"{area}.help-{name}")
    )
    return info


Subject = Annotated[
    list[str] | None, typer.Argument(metavar="[FILE | -- atc ...]", help=help_for("atc.help-file"))
]
InputShape = Annotated[str | None, _option("input-shape", "SHAPES", "--input_shape")]
OutputFile = Annotated[str | None, _option("output", "FILE", "-o")]
OpenBatch = Annotated[bool, typer.Option("--open-batch", help=help_for("rewrites.help-open-batch"))]


def check(
    words: Subject = None,
    op: Annotated[str | None, _option("op", "TYPE", area="op")] = None,
    fix: Annotated[bool, typer.Option("--fix", help=help_for("singleop.help-fix"))] = False,
    target: OutputFile = None,
    input_shape: InputShape = None,
    soc: Annotated[str | None, _option("soc", "CHIP", "--soc_version")] = None,
    march: Annotated[str | None, _option("march", "MARCH")] = None,
    cann: options.Cann = None,
    extract: Annotated[str | None, _option("extract", "NODE")] = None,
    flatten: Annotated[str | None, _option("flatten", "NODE")] = None,
    opset: Annotated[int | None, _option("opset", "N", area="rewrites")] = None,
    cut: Annotated[str | None, _option("cut", "NODE", area="rewrites")] = None,
    cast: Annotated[list[str] | None, _option("cast", "NODE=DTYPE", area="rewrites")] = None,
    open_batch: OpenBatch = False,
    output: options.ReportFormat = None,
    redact: options.Redact = False,
    lang: options.Lang = None,
    encoding: Annotated[str, _option("encoding", "NAME")] = "utf-8",
    verbose: options.Verbose = False,
) -> None:
    from logscope.onnx import ModelOptions, is_om
    from logscope.singleop.sniffing import is_description

    gc.disable()  # a large file's tree is no garbage, and searching it doubles the time
    language = choose_language(lang)
    presentation = Presentation(language, output, None, redact, verbose, encoding)
    casts = tuple(cast or ())
    wishes = ModelOptions(
        input_shape, soc, march, cann, extract, fix, flatten, target, opset, cut, casts, open_batch
    )
    if bool(words) == (op is not None):
        raise UsageError(say("atc.one-subject", language))
    if not words:
        from logscope.onnx.op_support import check_op

        _allow_only(wishes, "op.not-with-op", language, "soc", "march")
        finish(check_op(op or "", language, wishes), presentation._replace(verbose=True))
    if len(words) > 1 or _is_pasted_command(words[0]):
        _check_command(words, wishes, presentation)
    if is_om(words[0]):
        _check_om(words[0], wishes, presentation)
    if target and cann and Path(target).resolve().is_relative_to(Path(cann).resolve()):
        refuse_overwrite(target, [target], language)
    # If the new file goes to standard output, the report goes to standard error.
    stream = sys.stderr if target and is_stdout(target) else sys.stdout
    check_file = _check_description if is_description(words[0]) else _check_model
    check_file(words[0], wishes, presentation, stream)


def _is_pasted_command(word: str) -> bool:
    return not os.path.exists(word) and bool(
        re.search(r"(?:^|[\s/!])(?:py)?atc(?:\.bin)?(?:\s|$)", word)
    )


def _allow_only(wishes: "ModelOptions", phrase: str, language: Language, *allowed: str) -> None:
    """`cann` may come from the environment, so it is always let through."""
    for name, value in wishes._asdict().items():
        if value != wishes._field_defaults[name] and name not in (*allowed, "cann"):
            option = "--cast" if name == "casts" else f"--{name.replace('_', '-')}"
            raise UsageError(say(phrase, language, option=option))


def _check_command(
    words: list[str], wishes: "ModelOptions", presentation: Presentation
) -> NoReturn:
    from logscope.onnx.atc.checking import check
    from logscope.singleop import check_description

    language = presentation.language
    _allow_only(wishes, "atc.not-with-command", language)
    singleop = partial(check_description, language=language, encoding=presentation.encoding)
    _finish_with_closing(check(words, language, wishes.cann, singleop), presentation, sys.stdout)


def _check_om(file: str, wishes: "ModelOptions", presentation: Presentation) -> NoReturn:
    from logscope.onnx import require_onnx

    _allow_only(wishes, "om.not-with-om", presentation.language, "soc")
    require_onnx(presentation.language)  # for protobuf
    from logscope.onnx.om_report import check_om

    finish(check_om(file, presentation.language, wishes.soc), presentation._replace(verbose=True))


def _check_model(
    file: str, wishes: "ModelOptions", presentation: Presentation, stream: TextIO
) -> NoReturn:
    from logscope.onnx import check_model

    if stream is sys.stderr and sys.stdout.isatty():
        raise UsageError(say("binary-to-terminal", presentation.language))
    _finish_with_closing(check_model(file, presentation.language, wishes), presentation, stream)


def _check_description(
    file: str, wishes: "ModelOptions", presentation: Presentation, stream: TextIO
) -> NoReturn:
    from logscope.singleop import check_description, fix_description

    language, encoding = presentation.language, presentation.encoding
    _allow_only(wishes, "singleop.models-only", language, "fix", "output")
    if wishes.fix:
        diff, report = fix_description(file, wishes.output, language, encoding)
        _show_diff(diff, presentation, stream)
    elif wishes.output:
        raise UsageError(say("singleop.output-needs-fix", language))
    else:
        report = check_description(file, language, encoding)
    finish(report, _in_full(report, presentation), stderr=stream is sys.stderr)


def _in_full(report: Report, presentation: Presentation) -> Presentation:
    few = len(report.findings) <= _MOST_IN_FULL
    return presentation._replace(verbose=presentation.verbose or few)


def _finish_with_closing(
    report: "ModelReport", presentation: Presentation, stream: TextIO
) -> NoReturn:
    """The closing rows are not wrapped, so that a command can be copied."""
    show(report, _in_full(report, presentation), stderr=stream is sys.stderr)
    if presentation.chosen_format is Format.text:
        lines, hide = (
            report.closing(presentation.language, presentation.verbose),
            presentation.hider(),
        )
        with writing(presentation.language):
            write([[(printable(hide(line)), "")] for line in lines], stream)
    raise typer.Exit(report.exit_status)


def _show_diff(diff: list[str], presentation: Presentation, stream: TextIO) -> None:
    hide = presentation.hider()
    rows = [[(printable(hide(line)), _DIFF_STYLES.get(line[:1], ""))] for line in diff]
    stream = stream if presentation.chosen_format is Format.text else sys.stderr
    with writing(presentation.language):
        write([*rows, []] if rows else [], stream)
