"""A tensor's dtype and shape, as far as they are known."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

Dim = int | str  # a size, or the name of an open dimension
Shape = tuple[Dim, ...]
OPEN = "?"

_MOST_DIMS = 256  # far beyond any op; the product of many more would take minutes


class Tensor(NamedTuple):
    dtype: str | None = None
    shape: Shape | None = None

    @property
    def rank(self) -> int | None:
        return None if self.shape is None else len(self.shape)

    @property
    def elements(self) -> int | None:
        return count_elements(self.shape)

    def __str__(self) -> str:
        return (self.dtype or OPEN) + ("" if self.shape is None else show_shape(self.shape))


def count_elements(shape: Sequence[Dim] | None) -> int | None:
    """None unless every dimension is fixed."""
    if shape is None or len(shape) > _MOST_DIMS:
        return None
    sizes = [dim for dim in shape if isinstance(dim, int) and dim >= 0]
    return prod(sizes) if len(sizes) == len(shape) else None


def show_shape(shape: Shape | None) -> str:
    return OPEN if shape is None else f"[{','.join(map(str, shape))}]"
