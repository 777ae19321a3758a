"""A result as JSON."""

import json
import re

from logscope.render.layout import CI_COMMAND

_ONE_LINE = json.JSONEncoder(ensure_ascii=False)


def to_json(result: object) -> bytes:
    text = json.dumps(result, indent=2, ensure_ascii=False)
    return "".join(f"{_escaped(line)}\n" for line in text.split("\n")).encode()


def json_line(result: object) -> str:
    return f"{_escaped(_ONE_LINE.encode(result))}\n"


def _escaped(line: str) -> str:
    if "##" in line:
        line = re.sub(CI_COMMAND, r"#\\u0023", line)
    # JSON leaves C1 controls and direction overrides raw, and a terminal would obey them.
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)
