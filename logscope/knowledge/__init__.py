"""Load patterns/, and say which rule or code an event is."""

from logscope.knowledge.clues import Clue, recognise
from logscope.knowledge.library import Library, builtin_library
from logscope.knowledge.rules import Rule

__all__ = ["Clue", "Library", "Rule", "builtin_library", "recognise"]
