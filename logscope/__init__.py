"""Why a run on Ascend NPUs failed, where the log shows it, and what to do."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logscope.api import (
        Evidence,
        Finding,
        Input,
        Report,
        UsageError,
        diff,
        events,
        explain,
        lookup,
        triage,
    )

__version__ = "0.1.0"
__all__ = [
    "Evidence",
    "Finding",
    "Input",
    "Report",
    "UsageError",
    "diff",
    "events",
    "explain",
    "lookup",
    "triage",
]


def __getattr__(name: str) -> object:
    # Imported late, so that the command can put sys.path in order before any dependency loads.
    if name in __all__:
        return getattr(import_module("logscope.api"), name)
    raise AttributeError(f"module 'logscope' has no attribute {name!r}")
