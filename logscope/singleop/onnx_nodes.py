"""A node of an ONNX model, in a description's terms."""

from typing import Any

from onnx import TensorProto, helper, numpy_helper

from logscope.onnx.graph import Node
from logscope.singleop import writing
from logscope.singleop.spellings import CONST_DTYPES, INTEGER_RANGES
from logscope.singleop.writing import CannotDescribeError, Json
from logscope.tensors.dtypes import atc_dtype


class OnnxNode:
    def __init__(self, node: Node, opset: int) -> None:
        self._node = node
        self.op = node.op
        self.opset = opset
        self.inputs: list[str] = node.proto.input[:]
        self.outputs = node.outputs
        self._attrs = {each.name: each for each in node.proto.attribute}

    def has_input(self, at: int) -> bool:
        return at < len(self.inputs) and bool(self.inputs[at])

    def attr(self, name: str, default: Any = None) -> Any:
        if name not in self._attrs:
            return default
        value = helper.get_attribute_value(self._attrs[name])
        if isinstance(value, float):
            return float(f"{value:.7g}")  # as the user wrote it, before float32 did
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    def require(self, name: str, default: Any, *allowed: Any) -> None:
        """For an attribute whose other values the CANN op cannot follow."""
        if self.attr(name, default) not in (allowed or (default,)):
            raise CannotDescribeError("no-mapping-for", setting=name)

    def input(self, at: int, layout: str = "ND") -> Json:
        return self._describe(self.inputs[at], layout)

    def output(self, at: int = 0, layout: str = "ND") -> Json:
        return self._describe(self.outputs[at], layout)

    def every_input(self) -> list[Json]:
        return [self._describe(name, "ND") for name in self.inputs]

    def shape(self, at: int = 0) -> list[int]:
        return list(self.input(at)["shape"])

    def parameter(self, at: int) -> Json:
        """An input that shapes the output, so that it is compiled in if it is a constant."""
        described, values = self.input(at), self._values(at)
        if values is None or described["type"] not in CONST_DTYPES:
            return described
        return writing.tensor(described["type"], described["shape"], const=values)

    def integers(self, name: str, at: int) -> list[int] | None:
        """What early opsets give as an attribute, and later ones as an input."""
        if not self.has_input(at):
            values: list[int] | None = self.attr(name)
            return values
        if (values := self._values(at)) is None or self.input(at)["type"] not in INTEGER_RANGES:
            raise CannotDescribeError("not-constant", setting=name)
        return values

    def _describe(self, name: str, layout: str) -> Json:
        tensor = self._node.scope.tensor(name)
        if tensor.dtype is None or tensor.shape is None:
            raise CannotDescribeError("tensor-unknown")
        if not (dtype := atc_dtype(tensor.dtype)):
            raise CannotDescribeError("dtype-unwritable", dtype=tensor.dtype)
        shape = [dim if isinstance(dim, int) else -1 for dim in tensor.shape]
        return writing.tensor(dtype, shape, layout)

    def _values(self, at: int) -> list[Any] | None:
        name = self.inputs[at]
        owner = self._node.scope.owner(name)
        value = owner.weights.get(name) if owner else None
        if (producer := self._node.scope.producer(name)) and producer.op == "Constant":
            value = helper.get_attribute_value(producer.proto.attribute[0])
        if isinstance(value, TensorProto):
            # Large and external weights were not read.
            if value.data_location == TensorProto.EXTERNAL:
                return None
            return list(numpy_helper.to_array(value).ravel().tolist())
        if isinstance(value, int | float):
            return [value]
        return value if isinstance(value, list) else None
