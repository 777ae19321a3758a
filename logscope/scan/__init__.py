"""Find the few lines worth parsing, so that Python never touches a healthy one."""

from logscope.scan.lines import Line, Lines
from logscope.scan.scanner import Scanner
from logscope.scan.watch import Watch

__all__ = ["Line", "Lines", "Scanner", "Watch"]
