"""Judge a message that no rule knows by its words alone."""

import re
from functools import cache
from typing import Any, NamedTuple

import tomli

from logscope.knowledge.places import VOCABULARY
from logscope.messages import Language

_FOLDERS = re.compile(r"/(?:[\w.+-]{1,64}/){2,32}")


class Advice(NamedTuple):
    kind: str
    fix: str


@cache
def _vocabulary() -> dict[str, Any]:
    return tomli.loads(VOCABULARY.read_text(encoding="utf-8"))


def _has(words: str, message: str) -> bool:
    return bool(re.search(words, message.lower()))


def gives_reason(message: str) -> bool:
    """Whether it says why something failed, and not merely that it did."""
    return _has(_vocabulary()["reasons"], message)


def is_statement(message: str) -> bool:
    """Whether it is a sentence that does not speak of failing, as every wrapper does."""
    return message.count(" ") >= 3 and not _has(_vocabulary()["failing"], message)


def guess_category(message: str) -> str:
    guesses = _vocabulary()["guess"]
    message = _FOLDERS.sub("/", message)  # /opt/Ascend/opp/ says nothing about what failed
    return next((guess["category"] for guess in guesses if _has(guess["words"], message)), "")


def categories() -> tuple[str, ...]:
    return tuple(_vocabulary()["advice"])


def advice(category: str, language: Language) -> Advice:
    return Advice(**_vocabulary()["advice"][category][language])
