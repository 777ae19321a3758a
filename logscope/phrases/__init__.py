"""The program's own phrases, as (English, Chinese). What it says of logs is in patterns/.

A name such as `diff.no-models` lies in the module before its dot, which is loaded on first use.
"""

from functools import cache
from importlib import import_module

Phrases = dict[str, tuple[str, str]]


@cache
def phrases_of(area: str) -> Phrases:
    phrases: Phrases = import_module(f"{__name__}.{area or 'common'}").PHRASES
    return phrases
