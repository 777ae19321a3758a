"""Where in a descriptor's line a field is written."""

import re

from logscope.findings import Span
from logscope.parse import Event
from logscope.parse.records import find_header, parse_record

_ROW = 71
_NEXT_FIELD = re.compile(r", \w+ = ")
_VALUE = r"(?:\[\[.*?\]\]|\[[^\]]*\]|[^\s,}]+)"
_SPELLINGS = {"constValue": r"Const data = [-\d,]*|memtype = \d, isConst = \d"}
_TENSOR_END = re.compile(r"\s*,? ?(?:(?:In|Out)putDesc\[|Attr: |$)")


def message_span(text: str) -> Span:
    header = find_header(text)
    record = header and parse_record(Event("", 0, text, text), header)
    start = text.rfind(record.message) if record and record.message else 0
    return start, len(text.partition(" Please make sure")[0])


def field_span(text: str, where: str, field: str) -> tuple[Span, Span] | None:
    """The part worth showing, and the field within it."""
    part, _, index = where.partition("[")
    if part == "attr":
        start, end = text.find("Attr: {"), len(text)
        pattern = rf"(?<=[{{ ]){re.escape(index[:-1])} = {_VALUE}"
    else:
        label = f"{part.title()}Desc[{index}"
        start = text.find(label) if index else -1
        ending = _TENSOR_END.search(text, start + len(label))
        end = ending.start() if ending else len(text)
        pattern = _SPELLINGS.get(field, rf"\b{field} = {_VALUE}")
    if start < 0:
        return None
    marks = [found.span() for found in re.compile(pattern).finditer(text, start, end)]
    mark = marks[-1 if field == "constValue" else 0] if marks else None
    if not mark:
        return ((start, end), (start, start + len("Attr"))) if part == "attr" else None
    # The fields after it, as far as they fit on one row.
    ends = [found.start() for found in _NEXT_FIELD.finditer(text, mark[1], end)]
    fitting = (at for at in (*ends, end) if at - mark[0] <= _ROW)
    return (mark[0], max(fitting, default=mark[1])), mark
