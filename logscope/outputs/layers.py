"""Compare layer dumps with a reference, and tell of the first that diverges."""

from collections.abc import Sequence
from typing import NamedTuple

from logscope.outputs.causes import find_cause
from logscope.outputs.dumps import Dump, in_shape, last_node
from logscope.outputs.files import open_arrays
from logscope.outputs.folders import flattened
from logscope.outputs.measures import measure
from logscope.outputs.parts import wrong_part
from logscope.outputs.record import Fault, Record, Unreadable, listed
from logscope.outputs.report import TensorResult, result_of
from logscope.outputs.values import Values

_NOT_DIVERGENCE = ("layout", "tiny")  # an op may keep its own layout
_ROWS_BEFORE = 3


class Layer(NamedTuple):
    result: TensorResult
    diverges: bool

    @property
    def error(self) -> float:
        error = self.result.relative_error
        return float("inf") if error is None else error


def compare_layer(
    name: str, expected: Values, dump: Dump, record: Record, is_output: bool = False
) -> Layer | None:
    """None if the dump has another size, and so holds something else."""
    [saved] = open_arrays(dump.file)
    record.read(dump.file)
    if not expected.size or not (actual := in_shape(saved.values, expected.shape)):
        return None
    measures = measure(expected, actual)
    cause = find_cause(expected, actual, measures)
    if is_output and not cause and measures.agrees:
        cause = wrong_part(expected, actual, measures)
    state = cause.id if cause else None if measures.agrees else "values"
    result = result_of(name, dump.file, expected, actual, measures, state)
    return Layer(result, state is not None and state not in _NOT_DIVERGENCE)


def compare_saved_layers(expected: list[Dump], actual: list[Dump], record: Record) -> list[Layer]:
    references = {(flattened(dump.op), dump.slot): dump for dump in expected}
    names = {op for op, _ in references}
    layers = {}
    for dump in actual:
        if reference := references.get((last_node(dump.op, names) or "", dump.slot)):
            [saved] = open_arrays(reference.file)
            record.read(reference.file)
            if layer := compare_layer(f"{reference.op}:{dump.slot}", saved.values, dump, record):
                layers[dump] = layer
    account_for(actual, list(layers), record)
    found = list(layers.values())
    if first := next((layer for layer in found if layer.diverges), None):
        facts = {"node": first.result.name.rpartition(":")[0]}
        before = found[: found.index(first)]
        add_divergence(first, before, facts, ["note-no-graph"], record)
    return found


def account_for(dumps: Sequence[Dump], compared: Sequence[Dump], record: Record) -> None:
    left_out = [dump.op for dump in sorted(set(dumps) - set(compared))]
    if not compared:
        raise Unreadable(dumps[0].file, "compare.no-layer-matches", names=listed(left_out))
    if left_out:
        record.notice("layers-left-out", n=len(left_out), names=listed(left_out))


def add_divergence(
    first: Layer, before: list[Layer], facts: dict[str, str], doubts: list[str], record: Record
) -> None:
    """`before` are the compared layers that lead to it, and `doubts` notes against certainty."""
    if not before:
        doubts = ["note-first-layer", *doubts]
    elif 5 * max(layer.error for layer in before[-_ROWS_BEFORE:]) > first.error:
        doubts = ["note-gradual", *doubts]
    result = first.result
    facts = facts | result.facts() | {"how": record.say(f"state-{result.state}")}
    rows = (layer.result for layer in (*before[-_ROWS_BEFORE:], first))
    figure = tuple(f"{row.facts().get('relative_error', '-'):>9}  {row.name}" for row in rows)
    figure = (record.say("column-relative-error"), *figure)
    fault = Fault("layer", facts, "medium" if doubts else None, tuple(doubts), figure)
    record.faults.append((result.file, fault))
