"""Take each source through the scan, the parser and the judge's first pass."""

from logscope.reading.sources import Reading

__all__ = ["Reading"]
