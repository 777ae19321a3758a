"""Find a code however it was typed, or by words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

from logscope.errors import UsageError
from logscope.knowledge import answers
from logscope.knowledge.answers import FAMILIES, Answer
from logscope.knowledge.catalogue import catalogue
from logscope.knowledge.checks import checks
from logscope.knowledge.chip_events import actions
from logscope.knowledge.library import Library
from logscope.knowledge.numbers import Number, core_bits, ge_layout, numbers, to_value, with_value
from logscope.knowledge.rules import Rule
from logscope.knowledge.toolkit import toolkit_codes
from logscope.messages import Language, areas, say

_TOKEN = re.compile(r"-?\w[\w.-]*\w|-?\w", re.ASCII)
_MESSAGE_CODE = re.compile(r"[EW][1-9A-Z]\d{4,5}|MIE\d\dE[\dA-F]{6}")
_FALLBACK_IDS = ("unrecognised", "python-exception", "device-log-errors")
_SOURCES = {"00": "acl", "07": "rt", "45": "ge-acl", "61": "aclnn"}


class Lookup:
    def __init__(self, library: Library, cann: str | None, language: Language) -> None:
        self.notices: list[str] = []
        self._library = library
        self._cann = cann
        self._language: Language = language

    def find(self, typed: str) -> list[Answer]:
        """Each code in the text, so `retCode=0x31,` and `[E19010]:` are found too."""
        tokens = _tokens(typed)
        # Among other words, a number or a name counts only if it looks like nothing but a code.
        codelike = [
            t
            for t in tokens
            if re.search(r"\d{5}|0[xX]|[A-Z]_[A-Z]|[A-Z]\d{4}|^[\dA-F]{8}$|^MIE", t)
        ]
        for choice in (codelike, tokens[-1:]):
            if found := [answer for token in choice for answer in self._find(token)]:
                return found
        return []

    def _find(self, token: str) -> list[Answer]:
        name = token.upper()
        if (event := name.removeprefix("0X")) in actions():
            return [answers.for_chip_event(event, self._language)]
        if (value := to_value(token)) is not None:
            return self._by_value(value, in_hex="X" in name)
        if _MESSAGE_CODE.fullmatch(name):
            ours = [answers.for_entry(e, self._language) for e in catalogue().meanings(name)]
            return ours or [answer for answer in self._toolkit if answer.code == name]
        named = [number for number in numbers() if name in (number.value, number.symbol.upper())]
        return self._numbers(named) or self._by_id(token.lower().replace("_", "-"))

    def _by_value(self, value: int, in_hex: bool) -> list[Answer]:
        found = with_value(value)
        if in_hex:  # logs print these families in hex, and the others in decimal
            found.sort(key=lambda number: number.spelling == number.value)
            if value == 0:
                meaning = say("codes.no-bit", self._language)
                no_bit = Answer("0x0", FAMILIES["aicore-bit"], "", meaning, "kernel-fault")
                return [no_bit, *self._numbers(found)]
            is_status = value >> 24 in (5, 7) or ge_layout(value)
            found = found or ([] if is_status else core_bits(value))
        else:
            found.sort(key=lambda number: list(FAMILIES).index(number.family))
        return self._numbers(found)

    def _numbers(self, found: list[Number]) -> list[Answer]:
        """Answers for the numbers. One value with several symbols gets one answer."""
        merged: dict[tuple[str, str], Answer] = {}
        for number in found:
            answer = answers.for_number(number, self._language)
            if known := merged.get(key := (number.family, number.value)):
                answer = replace(known, symbol=f"{known.symbol}, {number.symbol}")
            merged[key] = answer
        return list(merged.values())

    def _by_id(self, name: str) -> list[Answer]:
        if name in _FALLBACK_IDS:
            return [Answer(name, "logscope", "", say(f"codes.id-{name}", self._language))]
        rule = self._library.by_id(name) or self._checks.get(name)
        return [answers.for_rule(rule, self._language)] if rule else []

    @cached_property
    def _checks(self) -> dict[str, Rule]:
        return {name: rule for area in map(checks, areas()) for name, rule in area.items()}

    @cached_property
    def _toolkit(self) -> list[Answer]:
        try:
            entries = toolkit_codes(self._cann, self._language) if self._cann else []
        except UsageError as error:
            self.notices.append(str(error))
            return []
        return [answers.for_toolkit_entry(entry, self._language) for entry in entries]

    def everything(self) -> Iterator[Answer]:
        known = set()
        for entry in sorted(catalogue().entries(), key=lambda entry: entry.code):
            if not entry.family and "*" not in entry.code:
                known.add(entry.code)
                yield answers.for_entry(entry, self._language)
        yield from (answer for answer in self._toolkit if answer.code not in known)
        yield from self._numbers(sorted(numbers(), key=lambda n: list(FAMILIES).index(n.family)))
        yield from (answers.for_chip_event(code, self._language) for code in sorted(actions()))
        for name in (*self._library.ids, *self._checks):
            yield from self._by_id(name)

    def search(self, words: str) -> list[Answer]:
        """Answers that hold every word, in either language; those whose meaning does come first."""
        wanted = unicodedata.normalize("NFKC", words).lower().split()
        other = Lookup(self._library, self._cann, "zh" if self._language == "en" else "en")
        by_format = {
            entry.code
            for entry in catalogue().entries(holding=max(wanted, key=len, default=""))
            if any(_holds(text, wanted) for text in entry.formats)
        }
        ranked = []
        for pair in zip(self.everything(), other.everything(), strict=True):
            answer = pair[0]
            headline = " ".join(f"{a.code} {a.symbol} {a.meaning}" for a in pair)
            advice = " ".join(text for a in pair for text in (*a.causes, *a.fixes))
            in_headline = _holds(headline, wanted) or answer.code in by_format
            if in_headline or _holds(f"{headline} {answer.category} {advice}", wanted):
                ranked.append(((not in_headline, not answer.fixes), answer))
        return [answer for _, answer in sorted(ranked, key=lambda found: found[0])]

    def about_unknown(self, typed: str) -> list[str]:
        """Notes on an unknown code: what its format reveals, and known codes spelt like it."""
        token = (_tokens(typed) or [typed])[-1]
        name, value = token.upper(), to_value(token)
        component = answers.component_of(name) if _MESSAGE_CODE.fullmatch(name) else ""
        if value is not None and len(str(value)) == 6:
            component = FAMILIES.get(_SOURCES.get(str(value)[1:3], ""), "")
        elif value is not None and value >> 24 in (5, 7):
            component = FAMILIES["hccl" if value >> 24 == 5 else "rt-internal"]
        elif re.fullmatch(r"ERR\d{5}", name):
            component = FAMILIES["torch_npu"]
        said = [say("codes.unknown", self._language, code=token)]
        said += [say("codes.component", self._language, component=component)] if component else []
        if layout := ge_layout(value or 0):
            said.append(say("codes.ge-layout", self._language, **layout))
        if near := self._near(name):
            said.append(say("codes.near", self._language, codes=", ".join(near)))
        if component and value is None and not self._cann:
            said.append(say("codes.try-toolkit", self._language))
        return said

    def _near(self, name: str) -> list[str]:
        spellings = (text for number in numbers() for text in (number.spelling, number.symbol))
        names = {one.upper(): one for one in (*catalogue().names, *spellings, *self._library.ids)}
        close = get_close_matches(name, names, 12, 0.75)
        close.sort(key=lambda other: other[:3] != name[:3])
        return [names[other] for other in close[:5]]


def _tokens(typed: str) -> list[str]:
    # A Chinese keyboard types full-width letters and digits.
    return _TOKEN.findall(unicodedata.normalize("NFKC", typed))


def _holds(text: str, words: list[str]) -> bool:
    lowered = text.lower()
    return all(word in lowered for word in words)
