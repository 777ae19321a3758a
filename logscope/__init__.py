"""Why a run on Ascend NPUs failed, where the log shows it, and what to do."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logscope.api import compare, diff, doctor, events, explain, lookup, triage
    from logscope.errors import UsageError
    from logscope.findings import Evidence, Finding, Input, Report

__version__ = "0.3.0"
__all__ = [
    "Evidence",
    "Finding",
    "Input",
    "Report",
    "UsageError",
    "compare",
    "diff",
    "doctor",
    "events",
    "explain",
    "lookup",
    "triage",
]


def __getattr__(name: str) -> object:
    # Imported late, so that the command can put sys.path in order before any dependency loads.
    if name in __all__:
        module = "api" if name.islower() else "errors" if name == "UsageError" else "findings"
        return getattr(import_module(f"logscope.{module}"), name)
    raise AttributeError(f"module 'logscope' has no attribute {name!r}")
