"""Check a command, correct what has one right answer, and check the corrected one in turn."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import ClassVar

from logscope.errors import UsageError
from logscope.findings import Finding, Input, Report, Status
from logscope.messages import Language, say
from logscope.onnx import chips, no_onnx_message
from logscope.onnx.atc.command_line import ONNX, Command, read_command, split_pasted
from logscope.onnx.atc.ends import check_end_syntax
from logscope.onnx.atc.profiles import read_shapes
from logscope.onnx.atc.spelling import check_spelling, plain_words
from logscope.onnx.atc.values import check_values, reads_a_model
from logscope.onnx.faults import Faults
from logscope.onnx.report import ModelReport
from logscope.onnx.toolkit import Toolkit

_MOST_PASSES = 5
# Errors that are gone once the user fills in a blank of the printed command.
_BLANK_ERRORS = (
    "atc-line-required",
    "onnx-soc-wrong",
    "onnx-input-dynamic",
)


@dataclass(frozen=True)
class CommandReport(ModelReport):
    subject: ClassVar[str] = "atc.command"

    @property
    def status(self) -> Status:
        if self.errors:
            return "failed"
        return "unread" if any(entry.unread for entry in self.inputs) else "ok"

    def closing(self, language: Language, verbose: bool) -> list[str]:
        if not self.errors:
            return []
        phrase = "atc.corrected" if self.commands else "atc.not-corrected"
        return ["", say(phrase, language), *(f"  {command}" for command in self.commands)]


def check(
    words: Sequence[str], language: Language, cann: str | None, singleop: Callable[[str], Report]
) -> CommandReport:
    """`singleop` checks a description file."""
    typed = Faults("atc", language)
    cut = ""
    if len(words) == 1:
        try:
            words, cut = split_pasted(words[0])
        except ValueError as error:
            raise UsageError(say("atc.open-quote", language)) from error
    command = read_command(plain_words(words, typed))
    if command is None:
        raise UsageError(say("atc.not-atc", language))
    if command.options.keys() & {"h", "help"} or not (command.options or command.bare):
        raise UsageError(say("atc.no-options", language))
    if cut:  # any other fault may only result from the cut
        typed.add("atc-line-cut", rest=cut)
        return CommandReport(typed.findings, [])
    findings = {(each.id, each.title): each for each in typed.findings}
    for _ in range(_MOST_PASSES):
        before, faults = str(command), Faults("atc", language)
        blanks: dict[str, str] = {}
        files = _check_once(command, cann, singleop, blanks, faults)
        findings = _merged(findings, faults.findings)
        if settled := str(command) == before:
            break
    left = [each for each in faults.findings if each.severity == "error"]
    works = settled and all(each.id in _BLANK_ERRORS for each in left)
    for finding in left:
        if finding.id == "atc-line-required":
            blanks[finding.facts["option"]] = f"<{finding.facts['option']}>"
        elif finding.id == "onnx-soc-wrong":
            blanks["soc_version"] = "<soc_version>"
    command.options |= blanks
    commands = [str(command)] if works and not any(file.unread for file in files) else []
    ranked = sorted(findings.values(), key=lambda finding: finding.severity != "error")
    return CommandReport(ranked, files, list(dict.fromkeys(faults.notices)), commands=commands)


def _merged(
    earlier: dict[tuple[str, str], Finding], found: list[Finding]
) -> dict[tuple[str, str], Finding]:
    """A fault that outlasts a correction is told once, as the last pass saw it."""
    return earlier | {(each.id, each.title): each for each in found}


def _check_once(
    command: Command,
    cann: str | None,
    singleop: Callable[[str], Report],
    blanks: dict[str, str],
    faults: Faults,
) -> list[Input]:
    before = str(command)
    check_spelling(command, faults)
    if str(command) == before:
        check_values(command, faults)
        check_end_syntax(command, faults)
    shapes = read_shapes(command, faults) if str(command) == before else None
    if soc := command.get("soc_version"):
        toolkit = Toolkit.find(cann) if cann else None
        family = chips.check_chip(soc, toolkit, faults)
        if not family and (right := chips.respelt(soc, toolkit)):
            command.options["soc_version"] = right
        if shapes and shapes.has_ranges and chips.refuses_ranges(family):
            faults.add("onnx-input-range-refused", soc=soc)
    if str(command) != before:  # the files are read once, for the corrected command
        return []
    files, inputs = [], None
    model, aipp = command.get("model"), command.get("insert_op_conf")
    if os.path.exists(description := command.get("singleop")):
        report = singleop(description)
        faults.findings += report.findings
        files += report.inputs
    if os.path.exists(model) and reads_a_model(command) and command.get("framework") != ONNX:
        faults.notice("atc.only-onnx", path=model)
        model = ""
    wanted = [
        path for path in (model if reads_a_model(command) else "", aipp) if os.path.exists(path)
    ]
    if wanted and find_spec("onnx") is None:
        return [
            Input(path, skipped=no_onnx_message(faults.language), unread=True) for path in wanted
        ]
    if model in wanted and shapes:
        from logscope.onnx.atc.model import check_model

        file, inputs = check_model(command, shapes, cann, blanks, faults)
        files.append(file)
    elif model in wanted:
        faults.notice("atc.model-later", path=model)
    if aipp in wanted:
        from logscope.onnx.atc.aipp import check_aipp

        check_aipp(command, shapes, inputs, faults)
        files.append(Input(aipp, os.path.getsize(aipp)))
    return files
