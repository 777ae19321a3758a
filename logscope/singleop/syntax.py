"""Read JSON with each value's place, and carry on past the slips whose meaning is plain."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from logscope.findings import Span
from logscope.singleop.faults import Edit, Fault, Phrase, fault
from logscope.singleop.nodes import Array, Member, Object, to_text

DEEPEST = 64
_LONG_LIST = 1000

_TOKEN = re.compile(
    r"""[ \t\r\n]*(?:
      (?P<mark>[][{}:,])
    | (?P<string>"[^"\\\n]*(?:\\.[^"\\\n]*)*")
    | (?P<word>[-+.\w]+)
    | (?P<comment>(?://|\#)[^\r\n]*|/\*(?s:.*?)\*/)
    | (?P<quoted>'[^'\\\n]*'|[“”‘"][^“”‘’"\\\n]*[“”’]|[“”][^“”"\\\n]*")
    | (?P<wide>[，：［］｛｝【】])
    | (?P<space>[\u00a0\u3000\u200b\ufeff]+)
    | (?P<other>.)
    | (?P<end>\Z))""",
    re.VERBOSE,
)
_NUMBERS = re.compile(r"\[[-+.\deE, \t\r\n]*\]")
# Most members are like this, and one match reads them several times faster than tokens do.
# A long list is left out, since each repeat of a group costs the regex memory.
_PLAIN_MEMBER = re.compile(
    r"""~("\w+")~:~(?:("[-.\w]*")|(INT|true|false|\[~(?:INT~(?:,~INT~){0,64})?\]))~(?:,(?=~")|(}))"""
    .replace("INT", "-?(?:0|[1-9][0-9]{0,17})")
    .replace("~", r"[ \t\r\n]*")
)  # fmt: skip
_NARROW = str.maketrans("，：［］｛｝【】", ",:[]{}[]")
_LITERALS = {"true": "true", "false": "false", "null": "null", "none": "null"}


class TooDeepError(Exception):
    pass


class _GiveUpError(Exception):
    pass


class _Token(NamedTuple):
    kind: str  # for punctuation, the mark itself
    text: str
    span: Span


def parse(source: str, faults: list[Fault]) -> tuple[Any, Span] | None:
    """The top value and its place, or None after a fault that leaves the rest unreadable."""
    try:
        return _Parser(source, faults).document()
    except _GiveUpError:
        return None


class _Parser:
    def __init__(self, source: str, faults: list[Fault]) -> None:
        self._source = source
        self._faults = faults
        self._at = 0

    def document(self) -> tuple[Any, Span]:
        first = self._next()
        value = self._value(first, 0)
        end = self._at
        # atc stops reading here, so nothing after the value is an error to it.
        if rest := self._source[end:].strip():
            start = self._source.index(rest[0], end)
            self._faults.append(fault("text-after-end", (start, start + len(rest))))
        return value, (first.span[0], end)

    def _next(self) -> _Token:
        while match := _TOKEN.match(self._source, self._at):
            kind = str(match.lastgroup)
            text, span, self._at = match[kind], match.span(kind), match.end()
            if kind == "comment":
                self._faults.append(fault("comment", span, [self._without_comment(match)]))
            elif kind == "space":
                self._respell("odd-character", span, " ", found=f"U+{ord(text[0]):04X}")
            elif kind == "wide":
                mark = text.translate(_NARROW)
                self._respell("odd-character", span, mark, found=text)
                return _Token(mark, mark, span)
            elif kind == "quoted":
                self._respell("not-json-spelling", span, to_text(text[1:-1]), found=text)
                return _Token("string", to_text(text[1:-1]), span)
            else:
                return _Token(text if kind == "mark" else kind, text, span)
        raise AssertionError("every character is some token")

    @staticmethod
    def _without_comment(match: re.Match[str]) -> Edit:
        # The space before it goes too, and so a line that holds nothing else.
        ends_line = match.string[match.end() : match.end() + 1] in "\r\n"
        return Edit(match.span() if ends_line else match.span("comment"), "")

    def _respell(self, kind: str, span: Span, right: str, found: str) -> None:
        self._faults.append(fault(kind, span, [Edit(span, right)], found=found, right=right))

    def _give_up(self, token: _Token, expected: str) -> NoReturn:
        span = token.span
        if token.kind == "end":
            last = len(self._source.rstrip())
            span = (max(last - 1, 0), last)
        kind = "json-cut-short" if token.kind == "end" else "json-invalid"
        self._faults.append(fault(kind, span, found=token.text, expected=Phrase(expected)))
        raise _GiveUpError

    def _value(self, token: _Token, depth: int) -> Any:
        if depth > DEEPEST:
            raise TooDeepError
        if token.kind in ("[", "{"):
            node = self._array(token, depth) if token.kind == "[" else self._object(depth)
            node.source, node.span = self._source, (token.span[0], self._at)
            return node
        text = _LITERALS.get(token.text.lower(), token.text)
        if text != token.text:
            self._respell("not-json-spelling", token.span, text, found=token.text)
        with suppress(ValueError):
            value = json.loads(text)
            json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # NaN, half a surrogate
            return value
        return self._give_up(token, "a-clean-string" if token.text[:1] == '"' else "a-value")

    def _array(self, opening: _Token, depth: int) -> Array:
        array = Array()
        if numbers := _NUMBERS.match(self._source, opening.span[0]):  # constants can be long
            with suppress(ValueError):
                array = Array(json.loads(numbers[0]))
                self._at = numbers.end()
                return array
            # The slip is often at the end, as a trailing comma is.
            head = numbers[0].rsplit(",", 2)[0]
            with suppress(ValueError):
                if head.count(",") > _LONG_LIST:
                    array, self._at = Array(json.loads(f"{head}]")), numbers.start() + len(head) + 1
        token = self._next()
        while token.kind != "]":
            array.append(self._value(token, depth + 1))
            token = self._after_item("]")
        return array

    def _object(self, depth: int) -> Object:
        node = Object()
        node.members = {}
        if self._plain_members(node):
            return node
        token = self._next()
        while token.kind != "}":
            key = self._key(token)
            if (colon := self._next()).kind != ":":
                self._give_up(colon, "a-colon")
            if key in node:
                self._faults.append(fault("key-repeated", node.at(key), key=key))
            first = self._next()
            node[key] = self._value(first, depth + 1)
            node.members[key] = Member(token.span, (first.span[0], self._at))
            token = self._after_item("}")
        return node

    def _plain_members(self, node: Object) -> bool:
        """Read the object's leading plain members, and say whether they were all of it."""
        while member := _PLAIN_MEMBER.match(self._source, self._at):
            key, string, other, closer = member.groups()
            if (key := key[1:-1]) in node:
                break
            span = member.span(2 if string else 3)
            value = string[1:-1] if string else json.loads(other)
            if isinstance(value, list):
                value = Array(value)
                value.source, value.span = self._source, span
            node[key], node.members[key] = value, Member(member.span(1), span)
            self._at = member.end()
            if closer:
                return True
        return False

    def _key(self, token: _Token) -> str:
        if token.kind == "word" and token.text.isidentifier():
            self._respell("not-json-spelling", token.span, to_text(token.text), found=token.text)
            return token.text
        if token.kind != "string":
            self._give_up(token, "a-key")
        return str(self._value(token, 0))

    def _after_item(self, closer: str) -> _Token:
        """The first token of the next item, or the closer."""
        end = self._at
        token = self._next()
        if token.kind == ",":
            comma, token = token.span, self._next()
            if token.kind == closer:
                self._faults.append(fault("trailing-comma", comma, [Edit(comma, "")]))
        elif token.kind != closer:
            # Only where an item plainly starts: otherwise a bracket may be what is missing.
            if token.kind != ("string" if closer == "}" else "{"):
                self._give_up(token, "comma-or-brace" if closer == "}" else "comma-or-bracket")
            self._faults.append(fault("comma-missing", (end - 1, end), [Edit((end, end), ",")]))
        return token
