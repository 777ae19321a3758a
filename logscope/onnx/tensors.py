"""Read a tensor's dtype and shape from ONNX's protos."""

from functools import lru_cache

from onnx import TensorProto, TensorShapeProto, TypeProto

from logscope.tensors.dtypes import numpy_name
from logscope.tensors.shapes import OPEN, Dim, Tensor

_DTYPES = {number: numpy_name(name) for name, number in TensorProto.DataType.items() if number}


def tensor_of_weight(weight: TensorProto) -> Tensor:
    return _fixed(weight.data_type, *weight.dims[:])


@lru_cache(maxsize=4096)
def _fixed(data_type: int, *dims: int) -> Tensor:
    return Tensor(_DTYPES.get(data_type), dims)


def tensor_of_type(proto: TypeProto) -> Tensor:
    return _decode(proto.SerializeToString())


@lru_cache(maxsize=4096)  # a model has few distinct types, and reading fields is slow
def _decode(data: bytes) -> Tensor:
    tensor = TypeProto.FromString(data).tensor_type
    shape = tuple(map(_dim, tensor.shape.dim)) if tensor.HasField("shape") else None
    return Tensor(_DTYPES.get(tensor.elem_type), shape)


def _dim(dim: TensorShapeProto.Dimension) -> Dim:
    if dim.HasField("dim_value") and dim.dim_value >= 0:
        return dim.dim_value
    name = str(dim.dim_param)
    return OPEN if not name or name.startswith("unk__") else name  # inference's own names
