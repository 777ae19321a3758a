"""The value of a node's input, when the model states it."""

from typing import Any

import numpy
from onnx import TensorProto, helper, numpy_helper

from logscope.onnx.graph import Node


def constant_of(node: Node, at: int) -> numpy.ndarray[Any, Any] | None:
    """None also for a weight that is external, or that the analysis set aside."""
    name = node.proto.input[at] if at < len(node.proto.input) else ""
    if not (scope := node.scope.owner(name)):
        return None
    value, producer = scope.weights.get(name), scope.producers.get(name)
    if producer and producer.op == "Constant" and producer.proto.attribute:
        value = helper.get_attribute_value(producer.proto.attribute[0])
    if isinstance(value, TensorProto):
        return None if value.external_data else numpy_helper.to_array(value)
    return numpy.asarray(value) if isinstance(value, list | int | float) else None
