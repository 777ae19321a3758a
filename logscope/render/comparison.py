"""A refused call beside its closest model, as text that Rich and Textual both draw."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from logscope.findings import FieldPair, FieldState
from logscope.messages import Language, say
from logscope.opmatch.maps import Model
from logscope.opmatch.results import Candidate, Diff, Failure
from logscope.opmatch.table import beside_closest
from logscope.opmatch.wording import headline, reason
from logscope.privacy.secrets import mask
from logscope.render.layout import paragraph, printable

# Each state has a mark too, so that colour alone carries no meaning.
LOOKS: dict[FieldState, tuple[str, str]] = {
    "fatal": ("X", "bold red"),
    "suspect": ("?", "bold yellow"),
    "harmless": ("~", "dim"),
    "unknown": (".", "dim"),
    "same": (" ", ""),
}
_FAILURES_SHOWN = 20
_OTHERS_SHOWN = 5


def comparison_table(
    rows: list[FieldPair], language: Language, only_differences: bool = False
) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold underline", padding=(0, 1, 0, 0))
    table.add_column(no_wrap=True, min_width=1)
    table.add_column(say("diff.field", language), overflow="fold", min_width=15)
    for side in ("loaded", "executed"):
        table.add_column(say(f"diff.{side}", language), overflow="fold")
    heading = "op"
    for row in rows:
        if only_differences and row.state == "same":
            continue
        group, name = row.group, row.where[5:-1] if row.field == "attr" else row.field
        if group != heading:
            table.add_row("", Text(printable(heading := group), "bold"))
        mark, style = LOOKS[row.state]
        cells = (mark, name if group == "op" else f"  {name}", row.loaded, row.executed)
        table.add_row(*(Text(printable(mask(cell)), style) for cell in cells))
    return table


def model_name(model: Model, language: Language) -> str:
    return model.path or say("diff.unnamed", language, line=model.passage.entry.line)


def closeness(candidate: Candidate, language: Language) -> str:
    n = len(candidate.differences)
    words = [say(f"diff.{candidate.map}", language)]
    words += [say("diff.evicted", language)] if candidate.evicted else []
    words.append(say("diff.n-differences" if n else "diff.no-difference", language, n=n))
    return say("comma", language).join(words)


def wrapped(label: str, text: str, width: int, style: str = "", lead: str = "bold") -> Text:
    rows = paragraph([(f"{label}: ", lead)] if label else [], mask(text), style, width, 2)
    return Text("\n").join(Text.assemble(*row) for row in rows)


def verdict(failure: Failure, language: Language, width: int) -> Text:
    title = headline(failure, language)
    return wrapped(say("error", language), title, width, "bold", "bold red")


def advice(failure: Failure, language: Language, width: int, fixes_from: int = 0) -> Iterator[Text]:
    cause = reason(failure, language)
    yield wrapped(say("cause", language), cause, width)
    yield from (wrapped(say("fix", language), fix, width) for fix in failure.fixes[fixes_from:])
    notes = [] if failure.refusal.verdict else [say("diff.no-verdict", language)]
    notes += [say("repeats", language, n=failure.count)] if failure.count > 1 else []
    yield from (wrapped(say("note", language), note, width) for note in (*failure.unseen, *notes))


def summary(diff: Diff, language: Language) -> str:
    if diff.status == "unread":
        read = any(entry.bytes for entry in diff.inputs)
        return say("unread" if read else "unread-all", language)
    models = diff.replay.models
    dynamic = sum(model.dynamic for model in models)
    counts = {"static": len(models) - dynamic, "dynamic": dynamic}
    return say(f"diff.summary-{diff.status}", language, n=len(diff.failures), **counts)


def on_leaving(diff: Diff, language: Language, width: int) -> Iterator[RenderableType]:
    """What stays on the screen after browsing."""
    for failure in diff.failures[:1]:
        yield verdict(failure, language, width)
        yield from (wrapped(say("fix", language), fix, width) for fix in failure.fixes)
    yield wrapped("", summary(diff, language), width)


def plain(diff: Diff, language: Language, width: int, verbose: bool) -> Iterator[RenderableType]:
    shown = diff.failures if verbose else diff.failures[:_FAILURES_SHOWN]
    for failure in shown:
        yield from _one_failure(failure, language, width, verbose)
        yield ""
    if hidden := len(diff.failures) - len(shown):
        yield Text(say("more-findings", language, n=hidden))
    style = {"failed": "bold red", "ok": "bold green", "unread": "bold yellow"}[diff.status]
    yield wrapped("", summary(diff, language), width, style)


def _one_failure(
    failure: Failure, language: Language, width: int, verbose: bool
) -> Iterator[RenderableType]:
    yield verdict(failure, language, width)
    yield _place(*failure.location)
    closest, others = next(iter(failure.candidates), None), failure.candidates[1:]
    if closest:
        name, kind = model_name(closest.model, language), closeness(closest, language)
        yield wrapped("", say("diff.closest", language, path=name, map=kind), width)
        yield _place(*closest.location)
    if rows := beside_closest(failure):
        yield from ("", comparison_table(rows, language))
        yield from (Text(say("diff.legend", language), "dim"), "")
    yield from advice(failure, language, width)
    if others and failure.call:
        yield Text(say("diff.others", language), "bold")
        for other in others if verbose else others[:_OTHERS_SHOWN]:
            fields = ", ".join(f"{one.where} {one.field}" for one in other.differences[:4])
            line = f"- {model_name(other.model, language)} ({closeness(other, language)}) {fields}"
            yield wrapped("", line, width)


def _place(file: str, line: int | None) -> Text:
    return Text.assemble(
        ("  --> ", "bold blue"), f"{printable(mask(file))}:{line}", overflow="ignore", no_wrap=True
    )
