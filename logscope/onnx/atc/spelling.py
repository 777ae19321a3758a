"""Faults in how a command is written: pasted characters, loose words and unknown names."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from logscope.knowledge.tables import table
from logscope.onnx.atc.command_line import Command
from logscope.onnx.faults import Faults

_ASCII = str.maketrans("：，；～＝\u00a0\u3000", ":,;~=  ", "“”‘’\r\u200b")
_DASHES = re.compile("^(?:[–—－−]-?|-[–—－−])+")


def plain_words(words: Sequence[str], faults: Faults) -> list[str]:
    """Without what a web page, an input method or a broken line continuation put in."""
    plain, changed = [], []
    for word in words:
        parts = re.split(r"\s+(?=--\w)", _DASHES.sub("--", word.translate(_ASCII).strip()))
        if parts != [word]:
            changed.append(word)
        plain += [part for part in parts if part or not word]
    plain = [part for word in plain for part in _unjoined(word, faults)]
    for at in reversed(range(len(plain) - 1)):
        left, right = plain[at : at + 2]
        if re.fullmatch(r"--[\w-]+=", left) and re.match("[^-]", right):
            faults.add("atc-line-space", option=left)
            plain[at : at + 2] = [left + right]
    # Spaces around a value do no harm.
    if wrong := [word for word in changed if word.strip(" ") not in plain or word[0] == " "]:
        faults.add("atc-line-characters", word=repr(wrong[0])[1:-1])
    return plain


def _unjoined(word: str, faults: Faults) -> list[str]:
    """A `\\` with no space before it joins the options of two lines."""
    names = "|".join(table("atc-options")["names"])
    first, *others = re.split(rf"(?<=[^-])(?=--(?:{names})=)", word)
    if others:
        faults.add("atc-line-joined", word=others[0])
    return [first, *others]


def check_spelling(command: Command, faults: Faults) -> None:
    for name in command.bare:
        faults.add("atc-line-no-value", option=name)
    for name, value in list(command.options.items()):
        if value.startswith("--"):  # it took the next option for its value
            faults.add("atc-line-no-value", option=name)
        elif name not in table("atc-options")["names"]:
            _unknown(name, command, faults)
        elif command.is_blank(name):
            faults.add("atc-line-placeholder", option=name, value=value)
    if command.strays:
        faults.add("atc-line-stray", words=faults.listed(command.strays))


def _unknown(name: str, command: Command, faults: Faults) -> None:
    names = [known for known in table("atc-options")["names"] if known not in command.options]
    longer = [known for known in table("atc-options")["names"] if known.startswith(name)]
    if len(longer) > 1:
        faults.add("atc-line-ambiguous", option=name, choices=faults.listed(longer))
    elif close := get_close_matches(name.lower(), names, 1, 0.82):
        faults.add("atc-line-misspelt", option=name, closest=close[0])
        command.rename(name, close[0])
    else:
        faults.add("atc-line-unknown", option=name)
