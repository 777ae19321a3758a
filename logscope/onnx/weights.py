"""Set the weights aside, and see that the external ones are there, without opening them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import prod
from typing import NamedTuple

from onnx import NodeProto, TensorProto

from logscope.onnx.faults import Faults
from logscope.onnx.graph import AttrType, Model, graphs_in

# Shape inference reads values only from short tensors: shapes, axes, pads and scales.
_MOST_ELEMENTS = 1024
_DATA = ("raw_data", "float_data", "int32_data", "int64_data", "double_data", "uint64_data")
_HOLDERS = (AttrType.TENSOR, AttrType.TENSORS)
_IN_MEMORY = "#"  # onnx's checker does not look for a file at such a location
_EXTERNAL = TensorProto.EXTERNAL


class External(NamedTuple):
    tensor: str
    location: str
    end: int  # how long the file must be


def lighten(model: Model) -> list[External]:
    """Leave only the types of large and external weights, and return where the external lie."""
    externals = []
    for tensor in _tensors(model):
        if tensor.data_location == _EXTERNAL:
            externals.append(_external(tensor))
        elif prod(tensor.dims[:]) <= _MOST_ELEMENTS or tensor.data_type == TensorProto.STRING:
            continue
        for field in (*_DATA, "external_data"):
            tensor.ClearField(field)
        tensor.data_location = _EXTERNAL
        tensor.external_data.add(key="location", value=_IN_MEMORY)
    return externals


def is_external(node: NodeProto) -> bool:
    return any(tensor.data_location == _EXTERNAL for tensor in _held_by([node]))


def _tensors(model: Model) -> Iterator[TensorProto]:
    for scope in model.scopes:
        yield from scope.weights.values()
        sparse = (weight.values for weight in scope.graph.sparse_initializer)
        yield from (values for values in sparse if values.data_location == _EXTERNAL)
    holders = [kind for kind in model.schemas if model.may_hold(kind, _HOLDERS)]
    yield from _held_by(node.proto for node in model.nodes_of(*holders) if not node.subgraphs)
    for function in model.proto.functions:
        yield from _held_by(function.node)


def _held_by(nodes: Iterable[NodeProto]) -> Iterator[TensorProto]:
    for node in nodes:
        for attribute in node.attribute:
            if attribute.HasField("t"):
                yield attribute.t
                continue
            yield from attribute.tensors
            for graph in graphs_in(attribute):
                yield from graph.initializer
                yield from _held_by(graph.node)


def _external(tensor: TensorProto) -> External:
    fields = {entry.key: str(entry.value) for entry in tensor.external_data}
    sizes = (fields.get(key, "") for key in ("offset", "length"))
    end = sum(int(size) for size in sizes if size.isdecimal() and len(size) < 20)
    return External(str(tensor.name), fields.get("location", ""), end)


def folder_of(path: str) -> str:
    return os.path.realpath(os.path.dirname(path))


def files_of(path: str, externals: list[External]) -> list[str]:
    """The model's file and those of its weights, none of which may be overwritten."""
    locations = {each.location for each in externals if "\0" not in each.location}
    return [path, *(os.path.join(folder_of(path), location) for location in locations)]


def check_weights(externals: list[External], faults: Faults) -> None:
    folder = folder_of(faults.path)
    by_file = defaultdict(list)
    for external in externals:
        by_file[external.location].append(external)
    missing, outside, linked = [], [], []
    for location, held in by_file.items():
        file = os.path.join(folder, location)
        if "\0" in location:
            missing.append(location)
        elif os.path.isabs(location) or not _within(os.path.normpath(file), folder):
            outside.append(location)
        elif not _within(os.path.realpath(file), folder):
            linked.append(location)
        elif not os.path.isfile(file):
            missing.append(location)
        elif (size := os.path.getsize(file)) < (needed := max(each.end for each in held)):
            faults.add("onnx-weights-cut", file=location, size=size, needed=needed)
    for rule, files in (("absent", missing), ("outside", outside), ("linked", linked)):
        if files:
            tensors = [each.tensor for file in files for each in by_file[file]]
            faults.add(
                f"onnx-weights-{rule}",
                file=files[0],
                files=faults.listed(files),
                tensors=faults.listed(tensors),
            )


def _within(path: str, folder: str) -> bool:
    return os.path.commonpath([path, folder]) == folder
