"""Read the tables in this folder. docs/onnx.md and docs/singleop.md give their sources."""

import json
from functools import cache
from pathlib import Path
from typing import Any

TABLES = Path(__file__).parent


@cache
def table(name: str) -> dict[str, Any]:
    content: dict[str, Any] = json.loads((TABLES / f"{name}.json").read_bytes())
    return content
