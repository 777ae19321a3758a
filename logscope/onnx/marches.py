"""What is known of Horizon's marches, and of each operator on them."""

from functools import cache
from typing import Any

from logscope.errors import UsageError
from logscope.knowledge.tables import table
from logscope.messages import Language, say

Limits = dict[str, Any]


def march_limits(march: str, language: Language) -> Limits:
    marches: dict[str, Limits] = table("horizon")["marches"]
    if march not in marches:
        raise UsageError(say("model.bad-march", language, name=march, names=", ".join(marches)))
    return marches[march]


def reported_opsets(march: str) -> list[int] | None:
    """The lowest and highest opset for the march, from the unconfirmed third-party list."""
    nash = table("horizon-nash")
    return list(nash["opsets"]) if march in nash["marches"] else None


@cache
def limits_of(march: str, op: str) -> Limits:
    """Horizon's own word comes before the third party's list. `op` has its domain, if any."""
    limits, nash = table("horizon")["marches"][march], table("horizon-nash")
    known: Limits = table("horizon").get(limits.get("table", ""), {}).get(op, {})
    if known.get("place", "unknown") != "unknown":
        return known
    for place, ops in nash["places"].items() if march in nash["marches"] else ():
        if op in ops:
            return {"place": place, "unconfirmed": True}
    if not known and limits.get("complete") and "::" not in op:
        return {"place": "unsupported", "unlisted": True}
    return known or {"place": "unknown"}
