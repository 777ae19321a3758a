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

    @property
    def for_ascend(self) -> bool:
        """ATC's limits apply unless the only chip named is Horizon's."""
        return bool(self.soc) or not self.march
