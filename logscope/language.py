"""Choose the language, and speak the program's own phrases in it."""

import os
from typing import Literal

from logscope.errors import UsageError
from logscope.phrases import phrases_of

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


def say(phrase: str, language: Language, **values: object) -> str:
    area, _, name = phrase.rpartition(".")
    english, chinese = phrases_of(area)[name]
    plural = "" if values.get("n") == 1 else "s"
    return (chinese if language == "zh" else english).format(s=plural, **values)
