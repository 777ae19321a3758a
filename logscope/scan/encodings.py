"""The triggers as they stand in text of another encoding, where a failure would go unseen."""

from collections.abc import Iterable

_IN_ANY_FAILURE = ("rror", "RROR", "ail", "AIL", "ault", "illed", "Traceback")


def misread_spellings(triggers: Iterable[str]) -> dict[str, str]:
    """Each with the encoding that reads it. GBK leaves ASCII alone, and UTF-16 nothing."""
    gbk = (one.encode("gbk", "ignore") for one in triggers if not one.isascii())
    spellings = {one: "gbk" for one in gbk if not one.isascii()}
    spellings |= {word.encode("utf-16le")[:-1]: "utf-16le" for word in _IN_ANY_FAILURE}
    return {one.decode(errors="surrogateescape"): name for one, name in spellings.items()}


def encoded(trigger: str) -> bytes:
    return trigger.encode(errors="surrogateescape")
