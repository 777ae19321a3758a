"""Fold events into ranked findings, across processes and ranks."""

from logscope.diagnose.diagnosis import Diagnosis
from logscope.diagnose.reading import Reading
from logscope.diagnose.runs import Choice

__all__ = ["Choice", "Diagnosis", "Reading"]
