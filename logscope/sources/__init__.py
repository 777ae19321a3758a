"""Paths, folders, pipes, archives and the log root become named streams of UTF-8."""

from logscope.sources.budget import Progress
from logscope.sources.logroot import log_roots, present_log_roots, stdin_has_input
from logscope.sources.opener import Opener, Source, Target

__all__ = [
    "Opener",
    "Progress",
    "Source",
    "Target",
    "log_roots",
    "present_log_roots",
    "stdin_has_input",
]
