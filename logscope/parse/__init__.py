"""Prefixes, records, error reports and tracebacks become events."""

from logscope.parse.events import Event, Level
from logscope.parse.parser import NEIGHBOURS, RECORD_TRIGGERS, TRIGGERS, Parser, parse_alone

__all__ = [
    "NEIGHBOURS",
    "RECORD_TRIGGERS",
    "TRIGGERS",
    "Event",
    "Level",
    "Parser",
    "parse_alone",
]
