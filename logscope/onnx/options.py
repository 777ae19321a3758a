"""What the user asked `check` to do with a model."""

from typing import NamedTuple


class ModelOptions(NamedTuple):
    input_shape: str | None = None
    soc: str | None = None
    march: str | None = None
    cann: str | None = None
    extract: str | None = None
    fix: bool = False
    flatten: str | None = None
    output: str | None = None
    opset: int | None = None
    cut: str | None = None
    casts: tuple[str, ...] = ()  # each NODE=DTYPE
    open_batch: bool = False

    @property
    def rewrites(self) -> bool:
        """Whether a change was asked for that has to be verified by running the model."""
        return bool(self.opset is not None or self.cut or self.casts or self.open_batch)

    @property
    def for_ascend(self) -> bool:
        """ATC's limits apply unless the only chip named is Horizon's."""
        return bool(self.soc) or not self.march
