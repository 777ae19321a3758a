"""`logscope check`."""

import gc
import sys
from pathlib import Path
from typing import Annotated, TextIO

import typer

from logscope.cli import options
from logscope.cli.options import Format, help_for
from logscope.cli.output import Presentation, finish, show, writing
from logscope.errors import UsageError
from logscope.findings import Report
from logscope.messages import choose_language, say
from logscope.render.layout import printable
from logscope.render.terminal import write
from logscope.saving import is_stdout, refuse_overwrite

# A file's faults are independent, unlike a log's, so a screenful or two are all shown in full.
_MOST_IN_FULL = 12
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def _option(name: str, metavar: str, *spellings: str) -> typer.models.OptionInfo:
    info: typer.models.OptionInfo = typer.Option(
        f"--{name}", *spellings, metavar=metavar, help=help_for(f"singleop.help-{name}")
    )
    return info


InputShape = Annotated[str | None, _option("input-shape", "SHAPES", "--input_shape")]
OutputFile = Annotated[str | None, _option("output", "FILE", "-o")]


def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help=help_for("singleop.help-file"))],
    fix: Annotated[bool, typer.Option("--fix", help=help_for("singleop.help-fix"))] = False,
    target: OutputFile = None,
    input_shape: InputShape = None,
    soc: Annotated[str | None, _option("soc", "CHIP", "--soc_version")] = None,
    march: Annotated[str | None, _option("march", "MARCH")] = None,
    cann: options.Cann = None,
    extract: Annotated[str | None, _option("extract", "NODE")] = None,
    flatten: Annotated[str | None, _option("flatten", "NODE")] = None,
    output: options.ReportFormat = None,
    redact: options.Redact = False,
    lang: options.Lang = None,
    encoding: Annotated[str, _option("encoding", "NAME")] = "utf-8",
    verbose: options.Verbose = False,
) -> None:
    from logscope.singleop.sniffing import is_description

    gc.disable()  # a large file's tree is no garbage, and searching it doubles the time
    language = choose_language(lang)
    presentation = Presentation(language, output, None, redact, verbose, encoding)
    # With the new file on standard output, the report makes way for it.
    stream = sys.stderr if target and is_stdout(target) else sys.stdout
    if target and cann and Path(target).resolve().is_relative_to(Path(cann).resolve()):
        refuse_overwrite(target, [target], language)
    if not is_description(file):
        if stream is sys.stderr and sys.stdout.isatty():
            raise UsageError(say("binary-to-terminal", language))
        from logscope.onnx import ModelOptions, check_model

        wishes = ModelOptions(input_shape, soc, march, cann, extract, fix, flatten, target)
        checked = check_model(file, language, wishes)
        show(checked, _in_full(checked, presentation), stderr=stream is sys.stderr)
        if presentation.chosen_format is Format.text:
            _show_closing(checked.closing(language, verbose), presentation, stream)
        raise typer.Exit(checked.exit_status)

    from logscope.singleop import check_description, fix_description

    for_models = {
        "--input-shape": input_shape,
        "--soc": soc,
        "--march": march,
        "--extract": extract,
        "--flatten": flatten,
    }
    for name, value in for_models.items():
        if value is not None:
            raise UsageError(say("singleop.models-only", language, option=name))
    if fix:
        diff, report = fix_description(file, target, language, encoding)
        _show_diff(diff, presentation, stream)
    elif target:
        raise UsageError(say("singleop.output-needs-fix", language))
    else:
        report = check_description(file, language, encoding)
    finish(report, _in_full(report, presentation), stderr=stream is sys.stderr)


def _in_full(report: Report, presentation: Presentation) -> Presentation:
    few = len(report.findings) <= _MOST_IN_FULL
    return presentation._replace(verbose=presentation.verbose or few)


def _show_closing(lines: list[str], presentation: Presentation, stream: TextIO) -> None:
    """Not wrapped, so that a command can be copied."""
    hide = presentation.hider()
    with writing(presentation.language):
        write([[(printable(hide(line)), "")] for line in lines], stream)


def _show_diff(diff: list[str], presentation: Presentation, stream: TextIO) -> None:
    hide = presentation.hider()
    rows = [[(printable(hide(line)), _DIFF_STYLES.get(line[:1], ""))] for line in diff]
    stream = stream if presentation.chosen_format is Format.text else sys.stderr
    with writing(presentation.language):
        write([*rows, []] if rows else [], stream)
