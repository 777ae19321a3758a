"""patterns/codes/: what each error code means. Like rules, an entry is unpacked on first use."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from logscope.knowledge.formats import SHORTEST_DISTINCT, FormatMatch, match_format
from logscope.literals import Literals
from logscope.places import CODES
from logscope.toml_cache import codes_in, unpack

_WORD = re.compile(r"[a-z]{4,}")
TRIGGERS_FILE = CODES / "triggers.txt"


class Meaning(NamedTuple):
    meaning: str
    look_for: str = ""  # for a wrapper code: where to find the real cause
    causes: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()


class Code:
    """One meaning of one code."""

    def __init__(self, entry: dict[str, Any]) -> None:
        self.code: str = entry["code"]
        self.family: str = entry.get("family", "")
        self.releases: str = entry.get("releases", "")
        self.role: str = entry["role"]
        self.category: str = "" if entry["category"] == "unknown" else entry["category"]
        self.related: list[str] = entry.get("related", [])
        self.formats: list[str] = entry.get("formats", [])
        self.text: dict[Literal["en", "zh"], Meaning] = {
            language: Meaning(**entry[language]) for language in ("en", "zh")
        }

    def match(self, message: str) -> FormatMatch | None:
        matches = (match_format(text, message) for text in self.formats)
        return max(filter(None, matches), key=lambda match: match.fixed, default=None)

    def likeness(self, message: str) -> tuple[int, int]:
        match = self.match(message)
        words = set(_WORD.findall(message.lower())) & set(_WORD.findall(str(self.formats).lower()))
        return match.fixed if match else 0, len(words)


class Catalogue:
    def __init__(self) -> None:
        self.meanings = lru_cache(maxsize=4096)(self._meanings)

    @cached_property
    def _by_code(self) -> dict[str, list[bytes]]:
        return codes_in(CODES)

    def _meanings(self, code: str) -> list[Code]:
        """The current meaning first."""
        return [Code(unpack(entry)) for entry in self._by_code.get(code, ())]

    @property
    def names(self) -> list[str]:
        return [code for code in self._by_code if "*" not in code]

    def entries(self, holding: str = "") -> Iterator[Code]:
        wanted = holding.lower().encode()
        entries = (entry for meanings in self._by_code.values() for entry in meanings)
        return (Code(unpack(entry)) for entry in entries if wanted in entry.lower())

    def for_code(self, code: str, message: str = "") -> Code | None:
        """The meaning that the message's words fit; for a code that we lack, its family's."""
        names = (code,) if code.isdigit() else (code, f"{code[:3]}*", f"{code[:2]}*")
        meanings = next(filter(None, map(self.meanings, names)), [])
        # The bits of an AI Core error are logged in hex; in decimal, they are just sizes.
        meanings = [meaning for meaning in meanings if meaning.family != "aicore-bit"]
        if len(meanings) > 1:
            return max(meanings, key=lambda meaning: meaning.likeness(message))
        return meanings[0] if meanings else None

    def for_message(self, message: str) -> tuple[Code, FormatMatch, bool] | None:
        """The entry whose format printed it, and whether no other category's fits as well."""
        found = sorted(self._literals.found_in(message))
        codes = dict.fromkeys(code for trigger in found for code in self._index[trigger].split())
        fitting = [
            (entry, match)
            for code in codes
            for entry in self.meanings(code)
            if (match := entry.match(message)) and match.fixed >= SHORTEST_DISTINCT
        ]
        if not fitting:
            return None
        best, match = max(fitting, key=lambda pair: pair[1].fixed)
        rivals = (e for e, m in fitting if m.fixed == match.fixed and e.category != best.category)
        return best, match, not any(rivals)

    @cached_property
    def _index(self) -> dict[str, str]:
        rows = TRIGGERS_FILE.read_text("utf-8").splitlines()[1:]
        return dict(row.split("\t") for row in rows)

    @property
    def triggers(self) -> list[str]:
        return list(self._index)

    @cached_property
    def _literals(self) -> Literals:
        return Literals(self._index)


@cache
def catalogue() -> Catalogue:
    return Catalogue()
