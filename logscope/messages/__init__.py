"""The one catalogue of the program's own words, in English and Chinese.

Each TOML file here is an area, read on first use. It holds phrases, named as `diff.no-models`, and
the text of findings that code works out. What a line of a log means is in patterns/.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any, Literal

from logscope.errors import UsageError
from logscope.messages.templates import substitute
from logscope.toml_cache import files_in, unpack

Language = Literal["en", "zh"]


def choose_language(requested: str | None = None) -> Language:
    """The requested language, or else the locale's."""
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = (requested or next(filter(None, settings), "en")).lower()
    if name.startswith("zh"):
        return "zh"
    if requested and not name.startswith("en"):
        raise UsageError(say("bad-language", choose_language(), name=requested))
    return "en"


@cache
def areas() -> dict[str, bytes]:
    return files_in(Path(__file__).parent)


@cache
def read_area(area: str) -> dict[str, Any]:
    return unpack(areas()[area])


def say(phrase: str, language: Language, **values: object) -> str:
    area, _, name = phrase.rpartition(".")
    plural = "" if values.get("n") == 1 else "s"
    return substitute(read_area(area or "common")["phrase"][name][language], values | {"s": plural})
