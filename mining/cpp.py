"""The error statements of a C or C++ file. Macros defeat a real parser, so this reads tokens."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from mining.prints import GAP, Print, with_gaps

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_SKIPPED = re.compile(
    rf"({_STRING})|//.*|/\*(?s:.*?)\*/|'(?:[^'\\\n]|\\.)'|\\\n|\n *#(?! *define).*"
)
_STATEMENT = re.compile(rf'((?:[^";{{}}]+|{_STRING}|")*)([;{{}}]|\Z)')
_TOKEN = re.compile(rf"({_STRING})|(\w+) *(?:<[\w:]+>)?\s*(\()\s*(\w*)|([(),])|(\w+)")
_SENTENCE = re.compile(r'"[^"\n]*[A-Za-z] [^"\n]*"')
_CONDITION = re.compile(r"\s*(?:else\s+)?if\s*\(")
_FUNCTION = re.compile(r"([\w:~]+)\s*\(")
_KEYWORDS = ("if", "for", "while", "switch", "catch", "else", "do", "try", "return")
_LOUD = r"(?i)err|log_?e(?:$|_)|ch(?:ec)?k|assert|throw|fail|fatal|exception|invalid|cond_ret|null"
_QUIET = r"(?i)warn|info|debug|dbg|log_?[diw](?:$|_)|static_|event|notifyMatch|errorno|error_code"
_LEVEL = r"(?:\w*LOG_)?(?:ERR|ERROR|FATAL|EXCEPTION|\w+Error)$"
_MOST_CONTEXT = 240


class _Block(NamedTuple):
    function: str = ""
    guard: str = ""
    before: str = ""


class _Call(NamedTuple):
    name: str
    start: int
    loud: bool | None  # None if its name does not say


def prints_in_cpp(source: str) -> Iterator[Print]:
    code = _SKIPPED.sub(lambda skipped: skipped[1] or " ", source)
    blocks, before = [_Block()], ""
    for statement, end in _STATEMENT.findall(code):
        block = blocks[-1]
        if '"' in statement and _SENTENCE.search(statement):
            for text, call, guard in _messages(statement):
                test, above = (guard, before) if guard else block[1:]
                yield Print(text, call, _brief(test), _brief(above), block.function)
        if end == "{":
            blocks.append(_opened(block, statement, before))
        elif end == "}" and len(blocks) > 1:
            blocks.pop()
        before = statement


def _opened(outer: _Block, header: str, before: str) -> _Block:
    if outer.function:
        guarded = _CONDITION.match(header) or header.strip() == "else"
        return _Block(outer.function, header, before) if guarded else _Block(outer.function)
    names = [name for name in _FUNCTION.findall(header) if name not in _KEYWORDS]
    return _Block(next((name for name in names if not name.isupper()), "".join(names[:1])))


def _brief(code: str) -> str:
    return " ".join(re.sub(_STRING, '""', code).split())[:_MOST_CONTEXT]


@cache
def _is_loud(name: str, first_argument: str) -> bool | None:
    if "log" in name.lower() and re.fullmatch(r"(?:\w*LOG_)?[A-Z]+|\w+Error", first_argument):
        if re.match(_LEVEL, first_argument):
            return True
        if re.search(_QUIET, first_argument):
            return False
    if re.search(_QUIET, name):
        return False
    return True if re.search(_LOUD, name) else None


def _messages(statement: str) -> Iterator[tuple[str, str, str]]:
    """Each message with its call, and what the enclosing macro tests before it."""
    calls: list[_Call] = []
    stream: _Call | None = None  # the head of a chain of `<<`
    pieces: dict[_Call, list[re.Match[str]]] = {}
    outermost = None
    for token in _TOKEN.finditer(statement):
        string, name, _, first, mark, word = token.groups()
        if name:
            calls.append(call := _Call(name, token.start(), _is_loud(name, first)))
            outermost = outermost or (call if call.loud or name == "if" else None)
        elif mark == "(":
            calls.append(_Call("", token.start(), None))
        elif mark == ")" and calls:
            call = calls.pop()
            if not stream and call.loud is not None and _streams(statement, token):
                stream = call
        elif word and not stream and word[:3] == "Log" and _streams(statement, token):
            stream = _Call(word, token.start(), _is_loud(word, ""))
        elif string:
            owner = stream or next((c for c in reversed(calls) if c.loud is not None), None)
            if owner and owner.loud:
                pieces.setdefault(owner, []).append(token)
    for call, strings in pieces.items():
        tested = outermost and statement[outermost.start : strings[0].start()]
        guarded = outermost is not call or not re.search("(?i)log|err$|error$|report", call.name)
        guard = tested if tested and (guarded or re.search("RETURN|_IF", call.name)) else ""
        yield _joined(statement, strings), call.name, guard


def _streams(statement: str, token: re.Match[str]) -> bool:
    return statement[token.end() :].lstrip().startswith("<<")


def _joined(statement: str, strings: list[re.Match[str]]) -> str:
    """Adjacent literals are one; anything between two others is a value."""
    parts, end = [""], strings[0].start()
    for string in strings:
        between = statement[end : string.start()].strip()
        if between.startswith("PRI") and between.isalnum():
            parts[-1] += "d"
        elif between:
            parts.append("")
        parts[-1] += re.sub(r"\\[nrt]", " ", string[0][1:-1])
        end = string.end()
    # The strings after a printf format are its arguments.
    format = next((part for part in parts if " " in part and GAP in with_gaps(part)), None)
    return with_gaps(format or GAP.join(parts))
