"""A place in the source that prints or raises an error."""

import re
from hashlib import blake2b
from typing import NamedTuple

from logscope.knowledge.statements import words_in

GAP = "\0"  # where a value is filled in
FEWEST_WORDS = 3

_PRINTF = r"%[-+ #0]*[\d*]*(?:\.[\d*]+)?(?:hh?|ll?|[zjtL])?[diuxXofeEgGcsp]K?|%$|\{[\w:.!#<>]*\}"
_LEADING_TAGS = r"^(?:\s*\[[\w:\0-]*\]:?)+"
_PART_OF_A_NAME = r"\w+(?=\0)|(?<=\0)\w+"


class Print(NamedTuple):
    text: str
    call: str  # the macro, function or exception class
    guard: str  # the condition under which it prints
    before: str  # the statement above that condition
    function: str
    file: str = ""
    repository: str = ""

    @property
    def runs(self) -> list[list[str]]:
        """The fixed words between the values."""
        text = re.sub(_PART_OF_A_NAME, "", re.sub(_LEADING_TAGS, "", self.text))
        return [words for part in text.split(GAP) if (words := words_in(part))]

    @property
    def key(self) -> str:
        return blake2b(repr(self.runs).encode(), digest_size=6).hexdigest()

    @property
    def component(self) -> str:
        return self.repository.partition("/")[2].partition("@")[0]


def with_gaps(text: str) -> str:
    return re.sub(_PRINTF, GAP, text)
