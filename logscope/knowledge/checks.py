"""The words for findings that code works out, where no line of a log states them."""

from collections.abc import Mapping
from functools import cache

from logscope.findings import Confidence, Evidence, Finding, Location, Severity
from logscope.knowledge.rules import Rule
from logscope.messages import Language, read_area
from logscope.messages.templates import fill


@cache
def checks(area: str) -> dict[str, Rule]:
    """The findings of one area of logscope/messages/, by id."""
    return {entry["id"]: Rule(entry) for entry in read_area(area).get("finding", [])}


def check_finding(
    rule: Rule,
    facts: Mapping[str, object],
    location: Location,
    language: Language,
    evidence: list[Evidence] | None = None,
    confidence: Confidence | None = None,
) -> Finding:
    """An error for a `cause`, and a warning for any other role."""
    values = {name: str(value) for name, value in facts.items()}
    text = rule.text[language]
    severity: Severity = "error" if rule.role == "cause" else "warning"
    return Finding(
        id=rule.id,
        severity=severity,
        category=rule.category,
        confidence=confidence or rule.confidence,
        title=fill(text.title, values),
        cause=fill(text.cause, values),
        fixes=[fix for template in text.fixes if (fix := fill(template, values))],
        notes=[],
        codes=[],
        facts=values,
        location=location,
        count=1,
        evidence=evidence or [],
        consequences=[],
        folded=0,
    )
