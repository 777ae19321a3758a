"""Find the few lines worth parsing, so that Python never touches a healthy one."""

from logscope.scan.lines import Line, Lines
from logscope.scan.scanner import Scanner, Watched
from logscope.scan.stored import StoredLines
from logscope.scan.watch import Kept, Watch

__all__ = ["Kept", "Line", "Lines", "Scanner", "StoredLines", "Watch", "Watched"]
