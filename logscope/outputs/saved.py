"""Saved arrays as the reference."""

import re
from functools import partial

import numpy as np

from logscope.outputs.files import Saved, open_arrays, stem_of, suffix_of
from logscope.outputs.folders import output_name
from logscope.outputs.outputs import Actual, Sample
from logscope.outputs.readings import Expected
from logscope.outputs.record import Record, Unreadable
from logscope.outputs.values import TILE_ELEMENTS, Values

_FEWEST_TO_GUESS = 256
_NUMBERED_OUTPUT = re.compile(r"(?:.*_)?output_?(\d{1,4})")


def saved_samples(
    files: list[str], actual: Actual, dtype: str | None, record: Record
) -> tuple[list[Sample], list[str]]:
    """The samples; and the outputs' names, unless the files are named for samples."""
    if len(files) == 1 and suffix_of(files[0]) == ".npz":
        arrays = open_arrays(files[0])
        record.read(files[0])
        outputs = _outputs(arrays, None, record)
        return [Sample([stem_of(files[0])], files[0], lambda: outputs)], [o.name for o in outputs]
    theirs = {output_name(stem_of(file)).sample for file in actual.files}
    groups: dict[str, list[str]] = {}
    for file in files:
        stem = stem_of(file)
        # `cat.npy` is the reference for `cat_0.bin`, and so is `cat_0.npy`.
        groups.setdefault(stem if stem in theirs else output_name(stem).sample, []).append(file)
    stems = list(map(stem_of, files))
    from_zero = [any(_is_first(file, key) for file in group) for key, group in groups.items()]
    if len(groups) > 1 and sum(from_zero) < 2:  # the numbers are parts of tensors' names
        return [Sample([""], files[0], partial(_read, files, dtype, record))], stems
    samples = [Sample([k], g[0], partial(_read, g, dtype, record)) for k, g in groups.items()]
    return samples, stems if list(groups) == [""] else []


def _is_first(file: str, sample: str) -> bool:
    return stem_of(file) == sample or output_name(stem_of(file)).position == 0


def _read(files: list[str], dtype: str | None, record: Record) -> list[Expected]:
    arrays = []
    for file in files:
        arrays += open_arrays(file)
        record.read(file)
    return _outputs(arrays, dtype, record)


def _outputs(arrays: list[Saved], dtype: str | None, record: Record) -> list[Expected]:
    outputs = []
    for saved, position in zip(arrays, _positions([one.name for one in arrays]), strict=True):
        if saved.kind != "npy" and not saved.values.size:
            raise Unreadable(saved.file, "empty")
        values = _typed(saved, dtype, record) if saved.kind == "raw" else saved.values
        # Rows of a table may be detections, and more of those are not padding.
        batched = len(values.shape) > 2 or (len(values.shape) == 2 and values.shape[0] == 1)
        outputs.append(Expected(saved.name, values, position, batched, saved.kind != "txt"))
    return sorted(outputs, key=lambda output: output.position or 0)


def _typed(raw: Saved, dtype: str | None, record: Record) -> Values:
    if not dtype:
        if not _is_float32(raw.values):
            raise Unreadable(raw.file, "compare.raw-reference")
        record.notice("read-as-float32")
    values = raw.values.reinterpreted(dtype or "float32")
    if values.nbytes != raw.values.nbytes:
        raise Unreadable(raw.file, "compare.odd-size", size=raw.values.nbytes, dtype=dtype)
    return values


def _is_float32(raw: Values) -> bool:
    """Whether raw bytes can be nothing else. float16 passes for float32, but not the reverse."""
    start = raw.start(4 * TILE_ELEMENTS)
    singles = np.abs(start.reinterpreted("float32").open())
    ordinary = (singles == 0) | ((singles > 1e-30) & (singles < 1e12))
    whole = raw.nbytes % 4 == 0 and singles.size >= _FEWEST_TO_GUESS
    return bool(whole and ordinary.all() and np.isnan(start.reinterpreted("float16").open()).any())


def _positions(names: list[str]) -> list[int | None]:
    """A number in a name is taken for an output's place only where it can hardly be else."""
    stated = [_NUMBERED_OUTPUT.fullmatch(name) for name in names]
    numbers = [
        int(found[1]) if found else output_name(name).position
        for name, found in zip(names, stated, strict=True)
    ]
    if set(numbers) == set(range(len(names))) or (
        len(names) == 1 and "_" in names[0] and stated[0]
    ):
        return numbers
    return [None] * len(names)
