"""Fold events into ranked findings."""

from logscope.diagnose.diagnosis import Diagnosis

__all__ = ["Diagnosis"]
