"""Load patterns/, and say which rule or code an event is."""

from logscope.knowledge.library import Library, builtin_library
from logscope.knowledge.matches import Match, recognise
from logscope.knowledge.rules import Rule

__all__ = ["Library", "Match", "Rule", "builtin_library", "recognise"]
