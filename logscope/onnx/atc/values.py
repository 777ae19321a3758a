"""Each option's value, the options that must be there, and those that exclude each other."""

import os
import re
from difflib import get_close_matches
from typing import Any

from logscope.knowledge.tables import table
from logscope.onnx.atc.command_line import ONNX, Command
from logscope.onnx.faults import Faults

_BUILDING = ("", "0", "7", "30")  # values of --mode
_PRECHECK = "3"
NOT_IN_PATHS = re.compile("[^-A-Za-z0-9./_\u4e00-\u9fa5]")


def reads_a_model(command: Command) -> bool:
    return command.get("mode") in (*_BUILDING, _PRECHECK) and not command.has("singleop")


def check_values(command: Command, faults: Faults) -> None:
    _framework(command, faults)
    for name, allowed in table("atc-options")["values"].items():
        if name in command.options:
            check_choice(command, name, allowed, faults)
    framework = table("atc-options")["frameworks"].get(command.get("framework"), {})
    if command.has("input_format") and "formats" in framework:
        check_choice(command, "input_format", framework["formats"], faults)
    _required(command, faults)
    _paths(command, faults)
    _pairs(command, faults)


def check_choice(command: Command, name: str, allowed: list[str], faults: Faults) -> None:
    value = command.options[name]
    if value in allowed or command.is_blank(name):
        return
    folded = {choice.lower(): choice for choice in allowed}
    close = get_close_matches(value.lower(), folded, 2, 0.8)
    # Two near values, such as force_fp16 and force_fp32, are the user's to choose between.
    sure = folded.get(value.lower()) or (folded[close[0]] if len(close) == 1 else None)
    if name in ("input_format", "output_type"):  # there, a near name means something else
        sure = folded.get(value.lower())
    faults.add("atc-line-value", option=name, value=value, choices=", ".join(allowed), right=sure)
    if sure:
        command.options[name] = sure


def _framework(command: Command, faults: Faults) -> None:
    """The model's suffix says which it is."""
    frameworks: dict[str, Any] = table("atc-options")["frameworks"]
    suffix = os.path.splitext(command.get("model"))[1].lower()
    right = next((number for number, each in frameworks.items() if each["suffix"] == suffix), None)
    given = command.get("framework")
    if not right or given == right or command.is_blank("framework") or not reads_a_model(command):
        return
    if (given, suffix) != (ONNX, ".pb"):  # some tools save ONNX as .pb
        name = frameworks[right]["name"]
        faults.add("atc-line-framework", value=given or None, right=right, name=name)
        command.options["framework"] = right


def _required(command: Command, faults: Faults) -> None:
    names = ["output", "soc_version"] if command.has("singleop") else []
    if reads_a_model(command):
        names = ["model", "framework", "soc_version"]
        names += ["output"] if command.get("mode") != _PRECHECK else []
        names += ["weight"] if command.get("framework") == "0" else []
    for name in (name for name in names if not command.has(name)):
        faults.add("atc-line-required", codes=["E10004"], option=name)
        if name == "output" and command.get("model"):
            command.options[name] = _stem(command)
    output = command.get("output")
    if output.endswith("/") and reads_a_model(command):
        faults.add("atc-line-output-folder", codes=["E10022"], value=output)
        if command.get("model"):
            command.options["output"] = output + os.path.basename(_stem(command))


def _stem(command: Command) -> str:
    return os.path.splitext(command.get("model"))[0]


def _paths(command: Command, faults: Faults) -> None:
    for name in table("atc-options")["files"]:
        if not (path := command.get(name)):
            continue
        if os.path.exists(path):
            _characters(name, os.path.realpath(path), faults)
        elif os.path.exists(home := os.path.expanduser(path)):
            faults.add("atc-line-tilde", option=name, value=path)
            command.options[name] = home
        else:
            faults.add("atc-line-no-file", option=name, value=path, folder=os.getcwd())
    if (output := command.get("output")).startswith("~/"):
        faults.add("atc-line-tilde", option="output", value=output)
        command.options["output"] = os.path.expanduser(output)
    else:
        _characters("output", output, faults)


def _characters(name: str, path: str, faults: Faults) -> None:
    if found := NOT_IN_PATHS.search(path):
        faults.add("atc-line-path", option=name, value=path, character=repr(found[0]))


def _pairs(command: Command, faults: Faults) -> None:
    for group in table("atc-options")["exclusive"]:
        if len(given := list(filter(command.has, group))) > 1:
            faults.add("atc-line-exclusive", option=given[0], other=given[1])
    if command.has("optypelist_for_implmode") and not command.has("op_select_implmode"):
        needed = "--op_select_implmode"
        faults.add("atc-line-needs", option="optypelist_for_implmode", needed=needed)
    modes = [command.options.get(name, "") for name in ("precision_mode", "precision_mode_v2")]
    unknown = command.is_blank("precision_mode") or command.is_blank("precision_mode_v2")
    if command.has("modify_mixlist") and "mix" not in "".join(modes) and not unknown:
        needed = "--precision_mode=allow_mix_precision"
        faults.add("atc-line-needs", option="modify_mixlist", needed=needed)
