"""A tensor's dtype and shape, as far as they are known."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from onnx import TensorProto, TensorShapeProto, TypeProto

Dim = int | str  # a size, or the name of an open dimension
Shape = tuple[Dim, ...]
OPEN = "?"

_DTYPES = {number: name.lower() for name, number in TensorProto.DataType.items() if number} | {
    TensorProto.FLOAT: "float32",
    TensorProto.DOUBLE: "float64",
}


class Tensor(NamedTuple):
    dtype: str | None = None
    shape: Shape | None = None

    @property
    def rank(self) -> int | None:
        return None if self.shape is None else len(self.shape)

    @property
    def elements(self) -> int | None:
        """How many it holds, when every dimension is fixed."""
        if self.shape is None:
            return None
        sizes = [dim for dim in self.shape if isinstance(dim, int)]
        return prod(sizes) if len(sizes) == len(self.shape) else None

    def __str__(self) -> str:
        return (self.dtype or OPEN) + ("" if self.shape is None else show_shape(self.shape))


def show_shape(shape: Shape | None) -> str:
    return OPEN if shape is None else f"[{','.join(map(str, shape))}]"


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
