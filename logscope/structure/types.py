"""One entry of patterns/scopes/. docs/scopes.md describes the fields."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from logscope.places import SCOPES
from logscope.toml_cache import tables_in

KINDS = ("job", "step", "run", "test", "command", "attempt", "part")
REOPENINGS = ("replaces", "nests", "overlaps")
# When several fit a line, the first wins.
VERDICTS = ("tolerated", "retried", "skipped", "passed", "failed", "completed", "quoted")
ACTIONS = (
    *VERDICTS,
    *("opens", "continues", "starts", "closes", "repeats"),
    *("locates", "quotes", "works", "moves_on", "recovers", "finished", "exiting"),
)
_LONGEST_MATCH_SECONDS = 1

Found = regex.Match[str]


class ScopeType:
    def __init__(self, entry: dict[str, Any]) -> None:
        self.id: str = entry["id"]
        self.kind: str = entry["kind"]
        self.name: str = entry.get("name", "{name}")
        self.triggers: list[str] = entry.get("triggers", [])
        self.frequent: list[str] = entry.get("frequent", [])
        self.inner: list[str] = entry.get("inner", [])
        self.inside: str = entry.get("inside", "")
        self.beside: str = entry.get("beside", "")
        self.passes_inside: str = entry.get("passes_inside", "")
        self.outcome: str = entry.get("outcome", "")
        self.reopened: str = entry.get("reopened", "replaces")
        self.output_follows: bool = entry.get("output_follows", False)
        self.covers_previous: bool = entry.get("covers_previous", False)
        self.covers_all: bool = entry.get("covers_all", False)
        self.category: str = entry.get("category", "")
        self.any_process: bool = entry.get("any_process", False)
        self.restarts: bool = entry.get("restarts", False)
        self.needs_verdict: bool = entry.get("needs_verdict", False)
        self.streak: list[str] = entry.get("streak", [])
        self.actions: dict[str, list[str]] = {a: entry[a] for a in ACTIONS if a in entry}
        self.too_slow = False

    def match(self, action: str, text: str, starts: Sequence[int]) -> Found | None:
        """The first of the action's patterns that fits the text from one of `starts`."""
        try:
            for source in () if self.too_slow else self.actions.get(action, ()):
                pattern = compiled(source)
                for at in starts:
                    if found := pattern.match(text, at, timeout=_LONGEST_MATCH_SECONDS):
                        return found
        except TimeoutError:
            self.too_slow = True
        return None


@cache
def compiled(source: str) -> regex.Pattern[str]:
    """On first use, since most patterns of scopes and rules are never tried."""
    return regex.compile(source)


@cache
def builtin_entries() -> list[dict[str, Any]]:
    """In the order of the files, which is the order in which they see a line."""
    return tables_in(SCOPES)
