"""What a comparison has read and found so far."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from logscope.findings import Confidence, Input
from logscope.knowledge.checks import checks
from logscope.messages import Language, say

_NAMES_SHOWN = 5


class Unreadable(Exception):
    """A file that cannot be compared, and the phrase that says why."""

    def __init__(self, file: str, phrase: str, **values: object) -> None:
        self.file, self.phrase, self.values = file, phrase, values


@dataclass(frozen=True)
class Fault:
    """A finding before it has words. Each note is a phrase, filled from the same facts."""

    id: str
    facts: Mapping[str, object] = field(default_factory=dict)
    confidence: Confidence | None = None
    notes: tuple[str, ...] = ()
    figure: tuple[str, ...] = ()

    @property
    def is_error(self) -> bool:
        return checks("compare")[f"compare-{self.id}"].role == "cause"


@dataclass
class Record:
    language: Language
    inputs: dict[str, Input] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    faults: list[tuple[str, Fault]] = field(default_factory=list)  # each with its file

    def say(self, phrase: str, **values: object) -> str:
        return say(f"compare.{phrase}", self.language, **values)

    def notice(self, phrase: str, **values: object) -> None:
        if (text := self.say(phrase, **values)) not in self.notices:
            self.notices.append(text)

    def read(self, file: str) -> None:
        self.inputs.setdefault(file, Input(file, os.path.getsize(file)))

    def unread(self, problem: Unreadable) -> None:
        reason = say(problem.phrase, self.language, **problem.values)
        self.inputs[problem.file] = Input(problem.file, skipped=reason, unread=True)


def listed(names: Iterable[object]) -> str:
    distinct = list(dict.fromkeys(map(str, names)))
    more = f", ... ({len(distinct)})" if len(distinct) > _NAMES_SHOWN else ""
    return ", ".join(f"`{name}`" for name in distinct[:_NAMES_SHOWN]) + more
