"""Apply a change to every piece of text in a result, keeping the places in quoted lines true."""

from collections.abc import Callable, Sequence
from dataclasses import is_dataclass, replace
from typing import Any, NamedTuple, TypeVar

from logscope.findings import Evidence

Value = TypeVar("Value")

# Fields that hold logscope's own identifiers, which programs compare.
_IDENTIFIERS = {"id", "severity", "category", "confidence", "state", "status", "codes", "feature"}
# A version such as 24.1.0.3 would pass for an address.
_FIXED = _IDENTIFIERS | {"driver", "firmware", "cann", "nnal", "operators_version", "packages"}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


Editor = Callable[[str], Sequence[Edit]]  # in order, and not overlapping


def edited(text: str, edits: Sequence[Edit]) -> str:
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    return text


def rewritten(value: Value, editor: Editor) -> Value:
    """A copy of a report, or of any nest of dataclasses, tuples, lists and dicts."""
    result: Value = _rewrite(value, editor)
    return result


def texts_in(value: object) -> list[str]:
    """Each distinct text that `rewritten` would offer to its editor."""
    texts: dict[str, Sequence[Edit]] = {}
    rewritten(value, lambda text: texts.setdefault(text, ()))
    return list(texts)


def _rewrite(value: Any, editor: Editor) -> Any:
    if isinstance(value, str):
        return edited(value, editor(value))
    if isinstance(value, Evidence):
        return _rewrite_quote(value, editor)
    if isinstance(value, dict):
        return {key: _rewrite(item, editor) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **_rewrite_fields(vars(value), editor))
    if hasattr(value, "_asdict"):
        return value._replace(**_rewrite_fields(value._asdict(), editor))
    if isinstance(value, list | tuple):
        return type(value)(_rewrite(item, editor) for item in value)
    return value


def _rewrite_fields(fields: dict[str, Any], editor: Editor) -> dict[str, Any]:
    return {name: _rewrite(item, editor) for name, item in fields.items() if name not in _FIXED}


def _rewrite_quote(line: Evidence, editor: Editor) -> Evidence:
    file, edits = _rewrite(line.file, editor), editor(line.text)

    def moved(start: int, end: int) -> tuple[int, int]:
        """A span that cuts into an edit grows to hold it."""
        start = next((edit.start for edit in edits if edit.start < start < edit.end), start)
        end = next((edit.end for edit in edits if edit.start < end < edit.end), end)
        first, last = (
            at + sum(len(new) - (stop - begin) for begin, stop, new in edits if stop <= at)
            for at in (start, end)
        )
        return first, last

    marks = tuple(moved(*mark) for mark in line.marks)
    text = edited(line.text, edits)
    return line._replace(file=file, text=text, focus=moved(*line.focus), marks=marks)
