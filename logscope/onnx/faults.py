"""Collect a model's faults as findings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from logscope.findings import Confidence, Finding, Location
from logscope.knowledge.checks import check_finding, checks
from logscope.messages import Language, say
from logscope.onnx.drawing import draw

if TYPE_CHECKING:  # checks that need no model do without the import of onnx
    from logscope.onnx.graph import Node

_NAMES_SHOWN = 5
_AREAS = ("model", "atc", "om", "op")  # of logscope/messages/


class Faults:
    def __init__(self, path: str, language: Language) -> None:
        self.path = path
        self.language: Language = language
        self.findings: list[Finding] = []
        self.notices: list[str] = []

    def say(self, phrase: str, **values: object) -> str:
        return say(phrase if "." in phrase else f"model.{phrase}", self.language, **values)

    def notice(self, phrase: str, **values: object) -> None:
        self.notices.append(self.say(phrase, **values))

    def listed(self, names: Iterable[object]) -> str:
        return listed(names, self.language)

    def add(
        self,
        rule_id: str,
        nodes: Sequence["Node"] = (),
        *,
        codes: Sequence[str] = (),
        line: int | None = None,
        confidence: Confidence | None = None,
        drawn: bool = False,
        figure: Sequence[str] = (),
        notes: Sequence[str] = (),
        **facts: Any,
    ) -> None:
        """One finding for all `nodes`, told of the first. A fact that is None is left out."""
        rule = next(checks(area)[rule_id] for area in _AREAS if rule_id in checks(area))
        where = {"node": nodes[0].name, "op_type": nodes[0].op} if nodes else {}
        known = {name: value for name, value in facts.items() if value is not None}
        location = Location(self.path, line)
        finding = check_finding(rule, where | known, location, self.language, None, confidence)
        others = [node.name for node in nodes[1:] if node.name != nodes[0].name]
        also = [say("also", self.language, names=self.listed(others))] if others else []
        rows = [*(draw(nodes[0], self.language) if drawn else ()), *figure]
        self.findings.append(
            replace(
                finding,
                codes=list(codes),
                notes=[*notes, *also],
                count=max(len(nodes), 1),
                figure=rows,
            )
        )


def listed(names: Iterable[object], language: Language) -> str:
    distinct = list(dict.fromkeys(map(str, names)))
    shown = say("model.list-comma", language).join(f"`{n}`" for n in distinct[:_NAMES_SHOWN])
    hidden = len(distinct) - _NAMES_SHOWN
    return shown + (say("and-more", language, n=hidden) if hidden > 0 else "")
