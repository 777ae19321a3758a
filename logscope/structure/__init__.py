"""Which job, step, command, test or attempt each line belongs to, and how each ended."""

from logscope.structure.scopes import Scope
from logscope.structure.tracker import Tracker
from logscope.structure.types import ScopeType, builtin_entries

__all__ = ["Scope", "ScopeType", "Tracker", "builtin_entries"]
