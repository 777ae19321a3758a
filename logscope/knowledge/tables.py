"""Read patterns/tables/. docs/onnx.md and docs/singleop.md give their sources."""

import json
from functools import cache
from typing import Any

from logscope.places import TABLES


@cache
def table(name: str) -> dict[str, Any]:
    content: dict[str, Any] = json.loads((TABLES / f"{name}.json").read_bytes())
    return content
