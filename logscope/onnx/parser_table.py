"""The opsets at which ATC has a parser for each operator."""

from typing import NamedTuple

from logscope.knowledge.tables import table


class Parser(NamedTuple):
    first: int
    last: int
    # The Ascend op that takes the node's inputs as they are, or those that it may expand to.
    becomes: str | list[str]


def parsers_of(op: object) -> list[Parser]:
    """`op` prints as `Conv`, or with its domain as `npu::NPUGru`."""
    return [Parser(*row) for row in table("onnx-parsers")["parsers"].get(str(op), [])]


def spans_of(parsers: list[Parser]) -> str:
    spans: list[list[int]] = []
    for first, last, _ in parsers:
        if spans and spans[-1][1] == first - 1:
            spans[-1][1] = last
        else:
            spans.append([first, last])
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
