"""A result as JSON."""

import json


def to_json(result: object) -> bytes:
    text = json.dumps(result, indent=2, ensure_ascii=False)
    lines = (line if line.isprintable() else _escaped(line) for line in text.split("\n"))
    return "".join(f"{line}\n" for line in lines).encode()


def _escaped(line: str) -> str:
    # JSON leaves C1 controls and direction overrides raw, and a terminal would obey them.
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)
