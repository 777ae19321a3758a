"""Fill a phrase, or a finding's text, with values.

`{name}` is a value, and `{name:,}` a number with separators.
`<<one {a}||another {b}>>` is the first choice whose facts are all known, or nothing.
"""

import re
from collections.abc import Mapping

LONGEST_VALUE = 240

_FACT = re.compile(r"\{([a-z_0-9]+)(?::(,))?\}")
_CHOICES = re.compile(r"<<(.*?)>>(?!>)")


def facts_in(template: str) -> list[str]:
    return [name for name, _ in _FACT.findall(template)]


def required_facts(template: str) -> list[str]:
    return facts_in(_CHOICES.sub("", template))


def substitute(template: str, values: Mapping[str, object]) -> str:
    def choose(choices: re.Match[str]) -> str:
        known = (c for c in choices[1].split("||") if all(name in values for name in facts_in(c)))
        return next(known, "")

    chosen = _CHOICES.sub(choose, template)
    return _FACT.sub(lambda fact: format(values.get(fact[1], "?"), fact[2] or ""), chosen)


def fill(template: str, facts: Mapping[str, str]) -> str:
    """Like `substitute`, but shortens the values, since those from a log may be of any length."""
    return substitute(template, {name: shorten(fact) for name, fact in facts.items()}).strip()


def shorten(text: str, most: int = LONGEST_VALUE) -> str:
    return text if len(text) <= most else text[: most - 3].rstrip() + "..."
