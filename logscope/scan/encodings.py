"""Spell the triggers in other encodings, to notice a failure in text that is not UTF-8."""

from collections.abc import Iterable

_IN_ANY_FAILURE = ("rror", "RROR", "ail", "AIL", "ault", "illed", "Traceback")


def misread_spellings(triggers: Iterable[str]) -> dict[str, str]:
    """Map each spelling to its encoding.

    GBK changes only the non-ASCII triggers. UTF-16 changes all, so a few common words stand in.
    """
    gbk = (one.encode("gbk", "ignore") for one in triggers if not one.isascii())
    spellings = {one: "gbk" for one in gbk if not one.isascii()}
    spellings |= {word.encode("utf-16le")[:-1]: "utf-16le" for word in _IN_ANY_FAILURE}
    return {one.decode(errors="surrogateescape"): name for one, name in spellings.items()}


def encoded(trigger: str) -> bytes:
    return trigger.encode(errors="surrogateescape")
