"""Check a command against its ONNX model, at every size that it lists."""

from copy import deepcopy
from dataclasses import replace

from logscope.findings import Finding, Input
from logscope.onnx.analysis import analyse, faults_at
from logscope.onnx.atc.command_line import Command
from logscope.onnx.atc.ends import check_ends
from logscope.onnx.atc.profiles import DIMS, Shapes, open_places, write_profiles
from logscope.onnx.checking import check_for_atc, load
from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model
from logscope.onnx.inputs import declared_shapes, suggested_entry
from logscope.onnx.order import ancestors
from logscope.onnx.shape_option import Entries, is_open, write_entries
from logscope.onnx.weights import lighten
from logscope.tensors.shapes import Shape


def check_model(
    command: Command, shapes: Shapes, cann: str | None, blanks: dict[str, str], outer: Faults
) -> tuple[Input, Entries | None]:
    """Returns the file, and its inputs' dims. `blanks` gets what the user has to fill in."""
    faults = Faults(command.get("model"), outer.language)
    proto, file = load(faults)
    if proto is None:
        outer.findings += faults.findings
        return file, None
    declared = declared_shapes(Model(proto))
    shapes = _completed(shapes, declared, command)
    light = deepcopy(proto) if shapes.profiles else None
    option = write_entries(shapes.entries)
    analysis = analyse(proto, option, faults, trial=not shapes.profiles)
    ends = check_ends(command, analysis.model, outer)
    kept = {node.name for node in ancestors(ends)}
    dropped = {node.name for node in analysis.model.root.nodes} - kept if ends else set()

    def counts(finding: Finding) -> bool:
        """ATC parses what `--out_nodes` cuts off, but infers no shapes for it."""
        return finding.category != "shape" or finding.facts.get("node") not in dropped

    sound = not any(counts(each) and each.severity == "error" for each in faults.findings)
    if light is not None and sound:
        lighten(Model(light))
        found = {
            profile: list(
                filter(counts, faults_at(light, write_entries(shapes.at(profile)), faults))
            )
            for profile in shapes.profiles
        }
        _report_profiles(found, shapes, command, faults)
    check_for_atc(analysis, command.get("soc_version") or None, cann, faults)
    outer.findings += filter(counts, faults.findings)
    outer.notices += faults.notices
    _mend_inputs(command, shapes, faults.findings)
    if any(finding.id == "onnx-input-dynamic" for finding in faults.findings):
        entries = (suggested_entry(*each, analysis.shapes) for each in declared.items())
        blanks["input_shape"] = ";".join(entries)
    given = analysis.shapes.given
    return file, {name: given.get(name) or _written(shape) for name, shape in declared.items()}


def _written(shape: Shape | None) -> list[str]:
    return [str(dim) if isinstance(dim, int) else "-1" for dim in shape or ()]


def _completed(shapes: Shapes, declared: dict[str, Shape | None], command: Command) -> Shapes:
    """Add the open inputs that ATC needs no entry for: beside a range, or open like a profile."""
    entries = dict(shapes.entries)
    if shapes.by_position:
        names = [*declared, *list(entries)[len(declared) :]]
        entries = dict(zip(names, entries.values(), strict=False))
    places = open_places(command, shapes.option) if shapes.option not in (None, DIMS) else None
    for name, shape in declared.items() if entries.keys() <= declared.keys() else ():
        dims = _written(shape)
        opened = [at for at, dim in enumerate(dims) if dim == "-1"]
        if is_open(dims) and (shapes.has_ranges or opened == places):
            entries.setdefault(name, dims)
    return shapes._replace(entries=entries)


def _report_profiles(
    found: dict[tuple[str, ...], list[Finding]], shapes: Shapes, command: Command, faults: Faults
) -> None:
    failing = [profile for profile, findings in found.items() if findings]
    if not failing or not shapes.option:
        return
    sizes = faults.listed(map(",".join, failing))
    note = faults.say("atc.profiles-fail", option=shapes.option, sizes=sizes, total=len(found))
    first = found[failing[0]][0]  # the others follow from it
    faults.findings.append(replace(first, notes=[note, *first.notes]))
    if len(working := [profile for profile in found if profile not in failing]) > 1:
        command.options[shapes.option] = write_profiles(shapes.option, working)


def _mend_inputs(command: Command, shapes: Shapes, findings: list[Finding]) -> None:
    renamed = {
        finding.facts["input"]: finding.facts["closest"]
        for finding in findings
        if finding.id == "onnx-input-shape-name" and "closest" in finding.facts
    }
    entries = {renamed.get(name, name): dims for name, dims in shapes.entries.items()}
    if renamed and len(entries) == len(shapes.entries) and not command.has("input_shape_range"):
        command.options["input_shape"] = write_entries(entries)
        if inputs := command.get("input_fp16_nodes"):
            names = (renamed.get(name, name) for name in inputs.split(";"))
            command.options["input_fp16_nodes"] = ";".join(names)
