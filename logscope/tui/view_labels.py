"""One row's worth of words for a finding, a step or a filter."""

from logscope.findings import Finding
from logscope.messages import Language, say
from logscope.render.layout import printable
from logscope.render.prose import scoped_title
from logscope.viewing.filters import Filter
from logscope.viewing.steps import Step


def finding_label(finding: Finding, language: Language) -> str:
    return f"{say(finding.severity, language)}: {scoped_title(finding)}"


def step_label(step: Step, language: Language) -> str:
    outcome = f"[{say(f'view.outcome-{step.outcome}', language)}] " if step.outcome else ""
    return f"{'  ' * step.depth}{outcome}{step.name}"


def filter_label(wanted: Filter, language: Language) -> str:
    parts = (
        wanted.level != "info" and say(f"view.level-{wanted.level}", language),
        wanted.rank is not None and f"rank {wanted.rank}",
        wanted.module,
        wanted.step and wanted.step.name,
    )
    what = say("comma", language).join(part for part in parts if isinstance(part, str) and part)
    return printable(say("view.only", language, what=what)) if what else ""
