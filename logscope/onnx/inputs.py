"""Check `--input_shape` against the model's inputs."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model
from logscope.onnx.shape_option import Entries, is_open, read_entries
from logscope.onnx.tensors import tensor_of_type
from logscope.tensors.shapes import OPEN, Shape, show_shape


class InputShapes(NamedTuple):
    given: Entries  # the entries that ATC would accept
    resized: bool  # whether one contradicts what the model declares
    refused: bool
    declared: dict[str, Shape | None]  # in the file

    @property
    def is_dynamic(self) -> bool:
        return any(map(self.is_open, self.given))

    def is_open(self, name: str) -> bool:
        return is_open(self.given[name])

    def without(self, names: Iterable[str]) -> "InputShapes":
        left_out = set(names)
        return self._replace(given={n: d for n, d in self.given.items() if n not in left_out})

    def trial(self) -> str | None:
        """An `--input_shape` with a new size for each fixed dim that was opened, or None."""
        entries, opened = [], False
        for name, dims in self.given.items():
            old = self.declared[name] or (OPEN,) * len(dims)
            sizes = [_other_size(*pair) for pair in zip(old, dims, strict=False)]
            opened |= sizes != dims
            entries.append(f"{name}:{','.join(sizes)}")
        return ";".join(entries) if opened else None


def _other_size(was: int | str, now: str) -> str:
    if now.isdecimal() or not (isinstance(was, int) and was):
        return now
    ends = (end for end in now.split("~")[::-1] if end not in ("-1", str(was)))
    return next(ends, str(2 * was) if "-1" in now else now)


def declared_shapes(model: Model) -> dict[str, Shape | None]:
    """The declared shape of each input that is a tensor."""
    inputs = model.root.inputs.items()
    return {n: tensor_of_type(i.type).shape for n, i in inputs if i.type.HasField("tensor_type")}


def apply_input_shapes(model: Model, option: str | None, faults: Faults) -> InputShapes:
    """Give the model's inputs the shapes that the option names."""
    declared = declared_shapes(model)
    given: Entries = {}
    entries, refused = read_entries(option, faults)
    resized = False
    for name, dims in entries.items():
        if name not in declared:
            faults.add(
                "onnx-input-shape-name",
                codes=[] if model.root.owner(name) else ["E10016"],
                input=name,
                inputs=faults.listed(declared) or None,
                closest=_meant(name, entries, declared),
            )
        elif (shape := declared[name]) and len(shape) != len(dims):
            faults.add(
                "onnx-input-shape-rank",
                input=name,
                given=len(dims),
                needed=len(shape),
                shape=show_shape(shape),
            )
        else:
            given[name] = dims
            resized |= _reshape(model, name, shape, dims, faults)
            continue
        refused = True
    return InputShapes(given, resized, refused, declared)


def _meant(name: str, entries: Entries, declared: dict[str, Shape | None]) -> str | None:
    """The input that a wrong name may mean: the only one with no entry, or one spelt like it."""
    free = [str(each) for each in declared if each not in entries]
    if len(free) == 1 == len(entries.keys() - declared.keys()):
        return free[0]
    return next(iter(get_close_matches(name, free, 1)), None)


def _reshape(model: Model, name: str, old: Shape | None, dims: list[str], faults: Faults) -> bool:
    """Returns whether the new shape contradicts the declared one."""
    shape = model.root.inputs[name].type.tensor_type.shape
    shape.SetInParent()
    for at, written in enumerate(dims):
        dim = shape.dim[at] if old else shape.dim.add()
        if written.isdecimal():
            dim.dim_value = int(written)
        elif dim.HasField("dim_value"):
            dim.Clear()
    pairs = zip(old or (), dims, strict=False)
    scalar = old == () and bool(dims)
    differs = scalar or any(isinstance(was, int) and was and str(was) != now for was, now in pairs)
    if differs:
        rule = "onnx-input-scalar-given-shape" if scalar else "onnx-input-resized"
        faults.add(rule, input=name, shape=show_shape(old), given=",".join(dims))
    return differs


def check_inputs(model: Model, shapes: InputShapes, faults: Faults) -> None:
    """ATC needs to be told every dimension that the model leaves open."""
    declared = declared_shapes(model)
    unset = [name for name in declared if name not in shapes.given]
    unranked = [name for name in unset if declared[name] is None]
    unsized = [n for n in unset if any(isinstance(dim, str) for dim in declared[n] or ())]
    if unsized and not shapes.refused:
        faults.add(
            "onnx-input-dynamic",
            codes=["E10001"],
            confidence="medium" if shapes.is_dynamic else None,
            input=unsized[0],
            shape=show_shape(declared[unsized[0]]),
            entry=suggested_entry(unsized[0], declared[unsized[0]], shapes),
            others=faults.listed(unsized[1:]) or None,
        )
    if unranked and not shapes.refused:
        faults.add("onnx-input-unranked", input=unranked[0], inputs=faults.listed(unranked))
    for name, shape in declared.items():
        if 0 in (shape or ()):
            faults.add("onnx-input-empty", input=name, shape=show_shape(shape))


def suggested_entry(name: str, shape: Shape | None, shapes: InputShapes) -> str:
    """An entry of --input_shape, with `<name>` for each size that the user has to choose."""
    if name in shapes.given:
        return f"{name}:{','.join(shapes.given[name])}"
    if shape is None:
        return f"{name}:<dims>"
    dims = (
        d if isinstance(d, int) and d else f"<{d if d and d != OPEN else 'size'}>" for d in shape
    )
    return f"{name}:{','.join(map(str, dims))}"
