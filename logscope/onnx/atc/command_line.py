"""An atc command as options, read the way that atc's getopt reads them."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from logscope.knowledge.tables import table

ONNX = "5"  # as --framework has it
_PROGRAMS = ("atc", "atc.bin", "pyatc")
_OPTION = re.compile(r"(?:--|-(?=[A-Za-z]))([^=]+)(?:(=)(.*))?", re.DOTALL)
_OPERATORS = ";|&>\n"
_REDIRECTIONS = (">", ">>", ">&", "&>", "&>>")
# What a document or a script leaves for the reader to fill in.
_PLACEHOLDER = re.compile(r"\$[{(\w]|<[^<>]+>|[{｛].*[}｝]")


@dataclass
class Command:
    program: list[str]  # with whatever comes before it, such as variables
    options: dict[str, str] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)  # words that belong to no option
    bare: list[str] = field(default_factory=list)  # options whose value is missing

    def get(self, name: str) -> str:
        """The option's value; empty if it is absent, empty or a placeholder."""
        return "" if self.is_blank(name) else self.options.get(name, "")

    def has(self, name: str) -> bool:
        return bool(self.options.get(name))

    def is_blank(self, name: str) -> bool:
        return bool(_PLACEHOLDER.search(self.options.get(name, "")))

    def rename(self, old: str, new: str) -> None:
        self.options = {new if name == old else name: v for name, v in self.options.items()}

    def __str__(self) -> str:
        words = (f"--{name}={shlex.quote(value)}" for name, value in self.options.items())
        return " ".join([shlex.join(self.program), *words])


def is_atc(word: str) -> bool:
    return os.path.basename(word.lstrip("!")) in _PROGRAMS  # a notebook's cell has `!atc`


def split_pasted(text: str) -> tuple[list[str], str]:
    """A command in one string: its words, and what the shell would cut off of it.

    Raises ValueError for an open quote. Nothing is expanded but exported variables and `~`.
    """
    text = re.sub(r"(?m)^\s*```.*", "", text)
    text = re.sub(r"\\\r?\n", "", re.sub(r"\\[ \t]+\r?\n", " ", text))
    text = re.sub(r"(?m)^\s*#.*|\s#[^'\"\n]*$|(?<=\s)\d(?=>)", "", text)
    # A name in angle brackets is a placeholder, not a redirection, and may hold spaces.
    text = re.sub(r"[<{]([\w -]+)[>}]", lambda found: "{" + found[1].replace(" ", "_") + "}", text)
    lexer = shlex.shlex(os.path.expandvars(text), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace_split, lexer.whitespace, lexer.commenters = True, " \t\r", ""
    tokens = []
    for token in lexer:
        if token in _REDIRECTIONS:  # the command goes on after the file's name
            next(lexer, None)
        else:
            tokens.append(token)
    start = next((at for at, word in enumerate(tokens) if is_atc(word)), 0)
    before = list(takewhile(_is_word, tokens[:start][::-1]))[::-1]
    words = list(takewhile(_is_word, tokens[start:]))
    rest = tokens[start + len(words) :]
    # Sizes, names or options go on where another command would begin with a program.
    goes_on = {";": r"\d|.*:", "\n": "--"}.get(rest[0][0]) if len(rest) > 1 else None
    cut = rest[1] if goes_on and re.match(goes_on, rest[1]) else ""
    return [os.path.expanduser(word) for word in (*before, *words) if word != "$"], cut


def _is_word(token: str) -> bool:
    return not token or bool(token.strip(_OPERATORS))


def read_command(words: Sequence[str]) -> Command | None:
    """None unless the words run atc."""
    at = next((at for at, word in enumerate(words) if is_atc(word)), None)
    if at is None:
        return None
    command = Command([*words[:at], words[at].lstrip("!")])
    rest: Iterator[str] = iter(words[at + 1 :])
    for word in rest:
        if not (found := _OPTION.fullmatch(word)):
            command.strays += [word] if word != "--" else []
            continue
        name, value = _full_name(found[1].replace("-", "_")), found[3]
        if value is None and name in table("atc-options")["switches"]:
            value = "true"
        if value is None and (value := next(rest, None)) is None:
            command.bare.append(name)
        else:
            command.options[name] = value
    return command


def _full_name(typed: str) -> str:
    """getopt takes any beginning that only one option has."""
    names = [name for name in table("atc-options")["names"] if name.startswith(typed)]
    return str(names[0]) if len(names) == 1 else typed
