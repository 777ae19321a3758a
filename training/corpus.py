"""The labelled logs, and whether an answer to one is right. corpus/README.md has the format."""

import json
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import logscope
from logscope import api
from logscope.candidates import Candidate
from logscope.judge.ranking import rank
from logscope.pipeline import Pipeline
from logscope.reading import Reading

CORPUS = Path(__file__).parent.parent / "corpus"
FOLDS = 5


class Case(NamedTuple):
    name: str
    log: Path
    source: str
    categories: list[str]
    root_lines: list[int]
    scope: str
    root_ranks: list[int] | None

    @property
    def failed(self) -> bool:
        return self.categories != ["none"]

    @property
    def fold(self) -> int:
        """Cases from one page, or made with one tool, are held out together."""
        group = self.name.split("-")[2] if self.name.startswith("ci-") else self.source
        return crc32(group.encode()) % FOLDS

    def candidates(self) -> list[Candidate]:
        """The candidates that compete to be the first finding."""
        reading = Pipeline([self.log], "en", "utf-8", None).read(
            Reading(api.library_for(None, "en"))
        )
        return [one for one in rank(reading.candidates_in(reading.spans)) if one.competes]


class Answer(NamedTuple):
    case: Case
    miss: str  # empty if it is right
    wrong_status: bool = False
    high: bool = False
    scope_named: bool | None = None


def as_case(name: str, log: Path, label: dict[str, Any]) -> Case:
    known = label["source"], label["categories"], label["root_lines"]
    return Case(name, log, *known, label.get("scope", ""), label.get("root_rank"))


def load_cases(folder: Path) -> list[Case]:
    return [
        as_case(file.parent.name, file.with_name("input.log"), json.loads(file.read_bytes()))
        for file in sorted(folder.rglob("case.json"))
    ]


def answer(case: Case) -> Answer:
    report = logscope.explain(case.log, lang="en")
    if not report.errors:
        return Answer(case, "no failure reported" if case.failed else "", case.failed)
    first = report.errors[0]
    misses = []
    if first.location.line not in case.root_lines:
        misses.append(f"line {first.location.line}, not {case.root_lines[:8]}")
    if first.category not in case.categories:
        misses.append(f"{first.category}, not {case.categories}")
    if case.root_ranks is not None and report.root_ranks != case.root_ranks:
        misses.append(f"ranks {report.root_ranks}, not {case.root_ranks}")
    scope_named = case.scope in " ".join(first.scope) if case.scope else None
    return Answer(case, "; ".join(misses), not case.failed, first.confidence == "high", scope_named)


def summary(answers: list[Answer]) -> dict[str, int]:
    right = [one for one in answers if not one.miss]
    scoped = [one.scope_named for one in answers if one.scope_named is not None]
    return {
        "cases": len(answers),
        "right": len(right),
        "failed runs": sum(one.case.failed for one in answers),
        "high": sum(one.high for one in answers),
        "right when high": sum(one.high for one in right),
        "wrong status": sum(one.wrong_status for one in answers),
        "with a scope": len(scoped),
        "scope named": sum(scoped),
    }
