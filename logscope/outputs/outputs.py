"""Compare the files that msame or ais_bench wrote, a sample at a time."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from logscope.outputs.files import Saved, open_arrays, stem_of
from logscope.outputs.folders import flattened, output_name
from logscope.outputs.judging import Outcome
from logscope.outputs.pairing import pair_up
from logscope.outputs.readings import Expected
from logscope.outputs.record import Fault, Record, Unreadable, listed
from logscope.outputs.report import TensorResult, result_of

_RANDOM_INPUT = "pure_infer_data"  # ais_bench's name for a run without --input


class Sample(NamedTuple):
    """What is expected for one input."""

    names: list[str]  # the names that its files may have
    file: str
    outputs: Callable[[], list[Expected]]


class Actual(NamedTuple):
    place: str
    files: list[str]
    dtype: str | None


class Compared(NamedTuple):
    output: str
    result: TensorResult


def compare_outputs(
    samples: list[Sample], known: Collection[str], actual: Actual, whole: bool, record: Record
) -> list[Compared]:
    """`known` are the outputs' names. `whole` is False if one array of several may be expected."""
    groups = _groups(actual.files, {flattened(name) for name in known})
    if list(groups) == [_RANDOM_INPUT] and not any(_RANDOM_INPUT in one.names for one in samples):
        raise Unreadable(actual.files[0], "compare.no-real-input")
    compared, unmatched, lone = [], [], len(samples) == len(groups) == 1
    for sample in samples:
        key = next(iter(groups)) if lone else next((n for n in sample.names if n in groups), None)
        if key is None:
            unmatched.append(sample.names[0] or stem_of(sample.file))
            continue
        prefix = f"{key}/" if len(samples) > 1 and key else ""
        files = _opened(groups.pop(key), actual.dtype, record)
        compared += _compare_sample(sample.outputs(), files, prefix, actual, whole, record)
    if len(unmatched) == len(samples):
        names = {"found": listed(groups), "wanted": listed(unmatched)}
        raise Unreadable(actual.place, "compare.no-sample-matches", **names)
    if unmatched:
        _note_missing(unmatched, actual, record)
    if groups:
        others = (name or stem_of(files[0]) for name, files in groups.items())
        record.notice("not-compared", names=listed(others))
    return compared


def _groups(files: list[str], known: set[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for file in files:
        sample = "" if flattened(stem_of(file)) in known else output_name(stem_of(file)).sample
        groups.setdefault(sample, []).append(file)
    # A folder of files named for their tensors, some of which end in a number.
    if known & {flattened(stem_of(file)) for file in files}:
        return {"": files}
    return groups


def _opened(paths: list[str], dtype: str | None, record: Record) -> list[Saved]:
    files: list[Saved] = []
    for path in paths:
        try:
            files += [saved._replace(stated_dtype=dtype) for saved in open_arrays(path)]
            record.read(path)
        except Unreadable as problem:
            record.unread(problem)
    return files


def _compare_sample(
    outputs: list[Expected],
    files: list[Saved],
    prefix: str,
    actual: Actual,
    whole: bool,
    record: Record,
) -> list[Compared]:
    pairing = pair_up(outputs, files)
    if pairing.order:
        moved = next(one for one in files if one.name == pairing.order.facts["file"])
        record.faults.append((moved.file, pairing.order))
    if pairing.missing and pairing.extra:
        wanted = ", ".join(f"`{one.name}` {one.values}" for one in pairing.missing[:8])
        for file in pairing.extra:
            unit = "bytes" if file.kind == "raw" else "values"
            count = record.say(f"count-{unit}", count=file.values.size)
            facts = {"output": file.name, "count": count, "outputs": wanted}
            record.faults.append((file.file, Fault("no-output-fits", facts)))
    elif pairing.missing and files:
        _note_missing([prefix + one.name for one in pairing.missing], actual, record)
    elif pairing.extra and not whole:
        record.notice("not-compared", names=listed(file.name for file in pairing.extra))
    elif pairing.extra:
        facts = {"names": listed(file.name for file in pairing.extra)}
        record.faults.append((pairing.extra[0].file, Fault("extra-files", facts)))
    return [_recorded(one, prefix, pairing.guessed, record) for one in pairing.outcomes]


def _note_missing(names: list[str], actual: Actual, record: Record) -> None:
    """Note missing outputs: a warning if the user named one file, else an unread input."""
    if actual.files == [actual.place] and not actual.place.lower().endswith(".npz"):
        record.faults.append((actual.place, Fault("partial", {"names": listed(names)})))
    else:
        record.unread(Unreadable(actual.place, "compare.outputs-missing", names=listed(names)))


def _recorded(outcome: Outcome, prefix: str, guessed: bool, record: Record) -> Compared:
    expected, file = outcome.expected, outcome.actual.file
    faults = sorted(outcome.faults, key=lambda fault: not fault.is_error)
    name = expected.name if expected.name.startswith(prefix[:-1]) else prefix + expected.name
    state = faults[0].id if faults else None
    result = result_of(name, file, expected.values, outcome.values, outcome.measures, state)
    output = expected.name if expected.position is None else expected.position
    for fault in faults:
        facts = (
            result.facts() | {"output": output, "tensor": str(expected.values)} | dict(fault.facts)
        )
        if guessed and fault.is_error:
            fault = replace(fault, confidence="medium", notes=(*fault.notes, "note-guessed"))
        record.faults.append((file, replace(fault, facts=facts)))
    return Compared(expected.name, result)
