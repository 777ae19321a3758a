"""What a chip's event code means, and what to do about it. docs/hosts.md gives the sources."""

from functools import cache

from logscope.knowledge.tables import table
from logscope.messages import Language, say

ACTIONS = ("ignore", "unknown", "restart", "reset", "drain")  # mildest first


@cache
def actions() -> dict[str, str]:
    """The action for each code. A code is eight hex digits in upper case."""
    listed = table("chip-events")["actions"].items()
    return {code: action for action, codes in listed for code in codes.split()}


def action_for(code: str) -> str:
    return actions().get(code, "unknown")


def category_of(code: str) -> str:
    return "kernel-fault" if code in table("chip-events")["software"] else "hardware"


def part_of(code: str) -> list[str]:
    """The faulty part's symbol, English name and Chinese name; empty for a black-box code."""
    value = int(code, 16)
    key = f"{value >> 17 & 0x7FF:02X}"
    parts = table("chip-events")["parts"]
    return [] if value >> 28 & 3 else list(parts.get(key) or parts.get(key.removeprefix("0"), ()))


def meaning_of(code: str, language: Language) -> str:
    events, value, which = table("chip-events"), int(code, 16), language == "zh"
    if meaning := events["meanings"].get(code):
        return str(meaning[which])
    part, state = (
        part_of(code),
        events["states"].get(f"{value >> 9 & 0xFF:02X}:{value & 0x1FF:02X}"),
    )
    if part and state:
        name = part[1 + which]
        return name + " " * name[-1].isascii() + str(state[which])
    return say("host.event-unknown", language)
