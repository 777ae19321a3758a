"""Read the tables of parsers, chips and Horizon limits. docs/onnx.md gives their sources."""

import json
from functools import cache
from pathlib import Path
from typing import Any

_TABLES = Path(__file__).parent.parent / "tables"


@cache
def table(name: str) -> dict[str, Any]:
    content: dict[str, Any] = json.loads((_TABLES / f"{name}.json").read_bytes())
    return content
