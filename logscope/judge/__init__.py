"""Score the lines that could be the cause, fold the rest under them, and set the confidence."""

from logscope.judge.diagnosis import Diagnosis
from logscope.judge.reading import Reading

__all__ = ["Diagnosis", "Reading"]
