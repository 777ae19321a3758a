"""One entry of patterns/. docs/rules.md describes the fields."""

from fnmatch import fnmatchcase
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import regex

from logscope.findings import Confidence
from logscope.knowledge.loose import loosened
from logscope.messages.templates import facts_in
from logscope.structure.types import compiled

# When several rules match a line, the role listed first wins.
ROLES = (
    "start",
    "success",
    "failure",
    "recovery",
    "harmless",
    "after-effect",
    "cause",
    "wrapper",
    "detail",
)
_LONGEST_SEARCH_SECONDS = 1
ANYTHING = "*"
LOUD_LEVELS = ("error", "doubtful", "none")


def rule_files(place: str | PathLike[str]) -> list[Path]:
    return sorted(Path(place).rglob("*.toml")) if Path(place).is_dir() else [Path(place)]


class Text(NamedTuple):
    title: str
    cause: str = ""
    fixes: tuple[str, ...] = ()
    rerun: str = ""  # how to get the reason, for when the log gives none


class Rule:
    def __init__(self, entry: dict[str, Any], own: bool = False) -> None:
        self.entry = entry
        self.own = own  # a user's rule, which wins over a built-in one
        self.too_slow = False
        self._yields: dict[Rule, bool] = {}
        self.id: str = entry["id"]
        self.role: str = entry["role"]
        self.category: str = entry.get("category", "")
        self.triggers: list[str] = entry.get("triggers", [])
        self.levels: list[str] = entry.get("levels", LOUD_LEVELS)
        self.explained_by: list[str] = entry.get("explained_by", [])
        self.borrows: list[str] = entry.get("borrows", [])
        self.derive: str = entry.get("derive", "")
        self.teardown: bool = entry.get("teardown", False)
        waits = entry.get("waits") or ""
        self.waits: str = "other" if waits is True else waits  # what it waited for
        self.fatal: bool = entry.get("fatal", False)
        self.refusal: str = entry.get("refusal", "")
        self.clears: list[str] = entry.get("clears", [])
        self.node: bool = entry.get("node", False)
        self.pairs: list[str] = entry.get("pairs", [])
        self.tolerated_seconds: int = entry.get("tolerated_seconds", 0)
        self.lasts: int = entry.get("lasts", 0)
        self.until: str = entry.get("until", "")
        self.until_triggers: list[str] = entry.get("until_triggers", [])
        self.any_process: bool = entry.get("any_process", False)
        self.follows_anything = ANYTHING in self.explained_by
        self.also: str = entry.get("also", "")
        either = entry.get("en") or entry.get("zh")  # a user may write only one
        self.text: dict[Literal["en", "zh"], Text] = {
            language: Text(**entry.get(language, either)) for language in ("en", "zh") if either
        }
        sure = self.role in ("cause", "harmless", "recovery")
        self.confidence: Confidence = entry.get("confidence", "high" if sure else "medium")
        self.key: list[str] = entry.get("key", facts_in(self.text["en"].title) if self.text else [])
        match = entry.get("match", [])
        self.sources: list[str] = [match] if isinstance(match, str) else match

    @property
    def patterns(self) -> list[regex.Pattern[str]]:
        return list(map(compiled, self.sources))

    @cached_property
    def _loose_sources(self) -> list[str]:
        return [loosened(source) for source in self.sources if "(?x" not in source]

    def search(self, message: str, loosely: bool = False) -> regex.Match[str] | None:
        return self._search(self._loose_sources if loosely else self.sources, message)

    def ends_at(self, text: str) -> bool:
        """Whether the line shows that the state which this rule knows is over."""
        sought = any(trigger in text for trigger in self.until_triggers)
        return sought and bool(self._search([self.until], text))

    def _search(self, sources: list[str], message: str) -> regex.Match[str] | None:
        try:
            for source in () if self.too_slow else sources:
                if match := compiled(source).search(
                    message, concurrent=False, timeout=_LONGEST_SEARCH_SECONDS
                ):
                    return match
        except TimeoutError:
            self.too_slow = True
        return None

    def yields_to(self, other: "Rule") -> bool:
        """Whether `other` is named, by id or by category, as a deeper cause than this rule."""
        if other not in self._yields:
            self._yields[other] = other is not self and other.is_among(self.explained_by)
        return self._yields[other]

    def is_among(self, names: list[str]) -> bool:
        return any(
            name != ANYTHING and (name == self.category or fnmatchcase(self.id, name))
            for name in names
        )
