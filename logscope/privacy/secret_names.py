"""Find a secret by its name: any name, in any syntax that ties a value to it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from logscope.findings import Span

# A vague name, such as a bare `key`, stands for many things that are no secret.
Kind = Literal["password", "key", "vague"]

# Far quicker to compile and to try than the names themselves.
_HINT = re.compile(
    r"pass|pw|key|secret|credential|token|auth|appcode|sig|access|identified|session"
    r"|_pat\b|[as]k(?<![a-z]..)(?!ip)|密码|口令|[密秘]钥|令牌"
)
_CAMEL_CASE_KEY = r"[AS][Kk](?<=[a-z]..)"  # `obsSk`, but not `task`
_NAME = (
    # Most things that end in `_pass` are a compiler's.
    r"(?i)(?:(?P<password>(?<!/etc/)pass(?:w(?:or)?d|phrase|code)s?|(?-i:(?<=[A-Z]_)(?:PASS|PW))"
    r"|(?:db|user|admin|root|ssh|store|key|require|smtp|mail|redis|proxy|ftp|sql|become|sudo|--)[_.-]?pass"
    r"|(?:(?<=[a-z][_-])|(?<=;)|(?-i:(?<=[a-z])(?=P)))pwd|identified by|密码|口令)"
    r"|(?P<key>(?:api|access|secret|private|account|app|auth|licen[cs]e|master|encrypt(?:ion)?|client"
    r"|subscription|signing|shared|service|security|session|admin|ssh|deploy)[ _.-]?keys?"
    r"|appcode|secrets?|credentials?|(?<![a-z])[as]k|(?<=[?&])(?:sig|key)|[密秘]钥|令牌"
    rf"|(?-i:{_CAMEL_CASE_KEY})|(?:api|access|auth)[_-]?tokens"
    # A model's tokens are no secret.
    r"|(?<!bos_)(?<!eos_)(?<!pad_)(?<!unk_)(?<!sep_)(?<!cls_)(?<!mask_)(?<!per_)(?<!stop_)"
    r"(?<!next_)(?<!first_)(?<!last_)(?<!image_)(?<!video_)(?<!start_)(?<!end_)token)"
    r"|(?-i:(?<!PUBLIC)_KEY|_PAT|_AUTH|Signature|Access)"
    r"|(?<!public[_ -])(?:key|pass|pwd?|auth|signature|session[_-]?id))"
    r"(?:(?<=key|ret)[_-]?id|[_.-]?(?:value|str(?:ing)?|base(?:64)?|b64|hash|data|text|prod|dev|test"
    r"|old|new|\d{1,2}))?(?![a-z])"
)
_QUOTE = r"""\\{0,3}["']"""
_CLOSED = rf"(?:{_QUOTE})?\]?"
# From a name's end to its value. The first that fits counts.
_LINK = (
    # A record that holds the name in one field and the value in another
    rf"(?P<record>{_CLOSED}(?:</\w+>)?[\s,;|]*(?:{_QUOTE})?(?i:(?:parameter)?val(?:ue)?|default)"
    rf"(?:{_QUOTE})?[ \t]*[=:][ \t]*)"
    r"|(?P<element>(?:</\w+>\s*<\w+| [^<>]{1,80})?>\s*(?:<!\[CDATA\[)?(?=[^<>\n]+(?:</|\]\]>)))"
    rf"|(?P<assigned>{_CLOSED}[ \t]*(?:\.{{3,}} *)?(?:: ?(?:str|bytes) (?==))?"
    rf"(?:=>|->|:=|[?+]=|[=!]=(?= ?b?{_QUOTE})|[=:：](?![=:])|%3[DdAa])"
    rf"(?:\s*(?={_QUOTE}|\[)|[ \t]*))"
    rf"|(?P<paired>{_QUOTE}\s*,\s*(?=b?{_QUOTE}))"
    r"|(?P<column> *(?:\.{3,}|[|│\t]|  )[ \t]*)"
    r"|(?P<spoken>(?: (?:is|was|set to|provided:|used:)| \\\n *)? |[\[(,]|[是为][:：]? ?)"
)
_VALUE_FIRST = (
    rf"[Vv]alue{_CLOSED} ?[=:] ?({_QUOTE}[^\"']+{_QUOTE})[\s,]+(?:{_QUOTE})?(?i:name|key){_CLOSED}"
    rf" ?[=:] ?{_QUOTE}[\w.-]*$"
)
# `[`, `SecretStr(`, `Some(`
_WRAPPING = rf"(?:(?:[A-Z]\w*)?[(\[]\s*){{1,2}}(?=b?{_QUOTE})"
# A value runs to its closing quote, or else to the next separator, which a password may hold.
_QUOTED = (
    r"""[bru]?(?:\\{1,3}["'](?P<escaped>[^"'\\]+)|"(?P<double>(?:[^"\\\n]|\\[^n])+)"""
    r"""|'(?P<single>(?:[^'\\\n]|\\.)+))"""
)
_NEXT_ITEM = rf"{_QUOTE}\s*,\s*(?=b?{_QUOTE})"
_PLAIN = r"""(?:[^\s"'`,;&，。；）\\<]|<(?!/)|\\(?![n"']))"""
_BARE = {
    "password": rf"(?:{_PLAIN}|[,;&](?={_PLAIN})(?![\w.-]{{1,40}}[=:]))+",
    "key": rf"{_PLAIN}+(?:,(?=[\w-]{{16}})[\w-]+(?![\w=:-]))*",
    "vague": r"[\w+/%!@#$^*-]+=*",
}

# What stands where a secret would: nothing, a reference to one, or a mask.
_STAND_IN = (
    r"(?i)(?:none|null|nil|true|false|yes|no|empty|unset|\W+|x+|(?-i:\$[A-Z_]+)|\$\{\w+\}|\$\{\{.*"
    r"|%\w+%?|<.*|\{\w*\}|\[(?:masked|redacted|hidden|pad|unk|cls|sep|mask)\]|your[\w-]*)[.)\]}]*"
)
# What follows `token:` or `key:` in prose and in code: a word, a number, a path, a call.
_PROSE = r"(?:[A-Za-z][a-z]{0,15}(?:[_.-][a-z]{1,15}){0,4}|-?[\d.]{1,12}[a-z]{0,2})[.:)\]}]*"
_CODE = (
    r"[a-z_.]*[(\[][a-z_.]*[)\]]*|[a-z_]+\.[a-z_.]+\(.*|[/~.]/?[a-z._-]+/[a-z_.][\w./-]*"
    r"|(?:self|args|os|config)\.[\w.]+\)*|[^ -~]+"
)
# Any other word may be someone's password.
_AFTER_PASSWORD = (
    r"(?i)(?:is|was|not|the|or|and|for|to|must|cannot|required|missing|invalid|incorrect|wrong"
    r"|expired|error|failed|permission|authentication|option|argument|command|via|str|passw(?:or)?d)\W*"
)
# A password that a person chose, and not the name of a pass or a node.
_HUMAN = r"(?=.*\d)(?=.*[A-Za-z])(?!.*(?:Pass|_pass|/))[!-~]{6,}"
_ISSUED = r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d]{20,}\.?"
_SHORTEST_KEY, _SHORTEST_RANDOM = 6, 16
_FURTHEST_BEFORE = 300


def _may_name_one(text: str) -> bool:
    return bool(_HINT.search(text.lower()) or re.search(_CAMEL_CASE_KEY, text))


def named_secrets(text: str) -> Iterator[Span]:
    end = 0
    for name in re.finditer(_NAME, text) if _may_name_one(text) else ():
        if name.end() < end:  # within the last secret
            continue
        kind: Kind = "password" if name["password"] else "key" if name["key"] else "vague"
        for how, at in _links(text, name, kind):
            for value in _values(text, at, kind, how):
                group = str(value.lastgroup)
                if _is_secret(value[group], group != "bare", kind, how, name[0]):
                    end = value.end(group)
                    yield value.span(group)


def secrets_below(text: str, above: str) -> list[Span]:
    """The secrets whose name is on the line above, as in YAML, indented JSON or a table."""
    lead = above[-_FURTHEST_BEFORE:]
    if not _may_name_one(lead):
        return []
    spans = []
    if value := re.search(r"""["']|<?\b[Vv]alue\b""", text):
        shift = value.start() - len(lead) - 1  # past whatever a logger put before each line
        joined = named_secrets(f"{lead}\n{text[value.start() :]}")
        spans = [(start + shift, end + shift) for start, end in joined if start > len(lead)]
    names = [name for name in re.finditer(_NAME, lead) if name["password"] or name["key"]]
    if names and len(text) <= _FURTHEST_BEFORE and not any(named_secrets(lead)):
        ends_line = not lead[names[-1].end() :].strip(" \t\r\\|:>-")
        for word in re.finditer(r"""[^\s,;"'<>|]+""", text):
            is_last = ends_line and not text[word.end() :].strip(" \t\r\\,")
            fits = is_last and _looks_chosen(word[0], bool(names[-1]["password"]))
            spans += [word.span()] if fits or _is_random(word[0], is_last) else []
    return spans


def _links(text: str, name: re.Match[str], kind: Kind) -> Iterator[tuple[str, int]]:
    """How a value is tied to the name, and where it starts."""
    start = max(name.start() - _FURTHEST_BEFORE, 0)
    before = text[start : name.start()]
    if "alue" in before and (record := re.search(_VALUE_FIRST, before)):
        yield "record", start + record.start(1)
    if link := re.compile(_LINK).match(text, name.end()):
        how, whole = str(link.lastgroup), before + name[0]
        is_option = kind != "vague" and re.search(
            r"(?i)(?<![\w-])--\w[\w.-]*$|identified by$", whole
        )
        if is_option and how in ("spoken", "column", "paired"):
            how = "option"
        elif how == "assigned" and link[0].endswith("="):
            how = "set"
        yield how, link.end()


def is_stand_in(value: str) -> bool:
    return bool(re.fullmatch(_STAND_IN, value))


def _values(text: str, at: int, kind: Kind, how: str) -> Iterator[re.Match[str]]:
    """The value, or each one of a list."""
    wrapping = re.compile(_WRAPPING).match(text, at)
    bare = r"[^<\n]+?(?=\s*(?:</|\]\]>))" if how == "element" else _BARE[kind]
    bare = r"[^\s\])]+" if how == "spoken" and text[at - 1] in "[(" else bare
    pattern = re.compile(rf"{_QUOTED}|(?P<bare>{bare})")
    start: re.Match[str] | None = wrapping
    following = re.compile(_NEXT_ITEM if wrapping else r" (?=[\w-]*\d)(?=\w[\w-]{15})")
    while value := pattern.match(text, start.end() if start else at):
        yield value
        if not (wrapping or how == "option") or not (start := following.match(text, value.end())):
            return


def _is_secret(value: str, quoted: bool, kind: Kind, how: str, name: str) -> bool:
    if is_stand_in(value) or (how == "option" and re.fullmatch(r"--?[a-z][a-z_-]*(?:=.*)?", value)):
        return False
    if kind == "vague":
        is_setting = name.startswith(("_", "Signature", "Access"))
        chosen = how == "set" and (name.startswith("_") or name.lower().startswith("p"))
        is_basic = name == "auth" and quoted and re.fullmatch(r"[A-Za-z\d+/]{12,}=*", value)
        is_chosen = chosen and re.fullmatch(_HUMAN, value)
        return _is_random(value, is_setting) or bool(
            is_chosen or (is_basic and not value.islower())
        )
    if kind == "key" and len(value) < _SHORTEST_KEY:
        return False
    if how == "spoken" or (how == "paired" and re.fullmatch(r"[a-z_-]+|[A-Z_]+", value)):
        # In a sentence or a list of names, only the value's looks can tell.
        return _is_random(value, True) or _looks_chosen(value, kind == "password")
    if quoted or how == "element":
        return True
    if re.fullmatch(_CODE, value):
        return False
    if kind == "password":
        return not re.fullmatch(_AFTER_PASSWORD, value)
    if how in ("set", "record"):  # a setting, not a sentence
        return not re.fullmatch(r"-?[\d.]{1,12}\)*|token\)*", value)
    return not re.fullmatch(_PROSE, value)


def _looks_chosen(value: str, is_password: bool) -> bool:
    return bool(re.fullmatch(_HUMAN if is_password else _ISSUED, value))


def _is_random(value: str, hex_too: bool) -> bool:
    """Whether the value keeps switching between cases and digits, unlike a kernel's name."""
    value = value.rstrip(".)]}")
    if len(value) < _SHORTEST_RANDOM or not re.fullmatch(r"[\w+/=%.-]+", value, re.ASCII):
        return False
    if re.search(r"[0-9a-f]{16}", value) or re.fullmatch(r"[0-9a-f-]+", value):
        return hex_too and bool(re.search("[a-f]", value) and re.search(r"\d", value))
    classes = [(c.isdigit(), c.isupper()) for c in value if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(classes))
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{2,}|[a-z]{4,}|_", value)))
    return 4 * changes >= len(value) and 3 * in_words < 2 * len(value)
