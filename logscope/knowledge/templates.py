"""Fill a rule's text with a log's own values.

`{name}` is a fact. `<<one {a}||another {b}>>` is the first choice whose facts are all known,
or nothing.
"""

import re
from collections.abc import Mapping

LONGEST_VALUE = 240

_FACT = re.compile(r"\{([a-z_0-9]+)\}")
_CHOICES = re.compile(r"<<(.*?)>>(?!>)")


def facts_in(template: str) -> list[str]:
    return _FACT.findall(template)


def required_facts(template: str) -> list[str]:
    return facts_in(_CHOICES.sub("", template))


def fill(template: str, facts: Mapping[str, str]) -> str:
    def choose(choices: re.Match[str]) -> str:
        known = (c for c in choices[1].split("||") if all(name in facts for name in facts_in(c)))
        return next(known, "")

    chosen = _CHOICES.sub(choose, template)
    return _FACT.sub(lambda fact: shorten(facts.get(fact[1], "?")), chosen).strip()


def shorten(text: str, most: int = LONGEST_VALUE) -> str:
    return text if len(text) <= most else text[: most - 3].rstrip() + "..."
