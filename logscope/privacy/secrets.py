"""Mask tokens and passwords. A mask is as long as what it hides, so places in a line stay true."""

import re
from collections.abc import Iterable, Iterator

from logscope.findings import Span
from logscope.privacy.rewriting import Edit, Value, edited, rewritten, texts_in

# A value runs to its closing quote, or else to the next separator, which a password may hold.
_QUOTED = r"""b?\\?"(?P<double>[^"\\]+)|b?'(?P<single>[^']+)"""
_PLAIN = r"""[^\s"'`,;&，。；）]"""
_VALUE = rf"(?:{_QUOTED}|(?P<bare>{_PLAIN}+))"
_PHRASE = rf"(?:{_QUOTED}|(?P<bare>(?:{_PLAIN}|[,;&](?={_PLAIN})(?![\w.-]{{1,40}}[=:]))+))"
_RANDOM = r"(?P<sure>(?=[A-Za-z+/_-]{0,60}\d)(?=[\d+/_-]{0,60}[A-Za-z])[\w+/=%-]{16,})"
_ASSIGNED = r"""\\?["'\]]{0,2} {0,2}(?:=>|:=|[=:：](?![=:])) {0,2}"""
# Most things that end in `_pass` are a compiler's.
_PASSWORD = (
    r"(?:(?<!/etc/)pass(?:w(?:or)?d|phrase)|(?-i:(?<=[A-Z]_)PASS)|(?:db|user|admin|root|ssh)_?pass"
    r"|(?:(?<=[a-z][_-])|(?<=;))pwd|密码|口令)"
)
_KEY = (
    r"(?:(?:api|access|secret|private|account|app|auth|license|master|encryption)[ _-]?key"
    r"(?:[_-]?id)?|secret|credentials?|密钥|令牌|(?<=[?&])(?:sig|key))"
)
# A model's tokens are no secret.
_TOKEN = (
    r"(?<!bos_)(?<!eos_)(?<!pad_)(?<!unk_)(?<!sep_)(?<!cls_)(?<!mask_)(?<!per_)(?<!stop_)"
    r"(?<!next_)(?<!first_)(?<!last_)(?<!image_)(?<!video_)token"
)

# Each form, after the words of which a line must hold one. Patterns compile on first use.
_FORMS: dict[tuple[str, ...], str] = {
    ("pass", "pwd", "密码", "口令"): rf"(?i)(?P<password>{_PASSWORD}){_ASSIGNED}{_PHRASE}",
    ("key", "secret", "credential", "密钥", "令牌", "sig="): (rf"(?i){_KEY}{_ASSIGNED}{_VALUE}"),
    tuple(f"{key}{after}" for key in ("ak", "sk") for after in ("=", ":", " =", '"', "'")): (
        rf"(?i)(?<![a-z])[as]k{_ASSIGNED}{_VALUE}"
    ),
    ("_key=", "signature=", "access=", "token ", "token[", "password["): (
        rf"""(?:(?<!PUBLIC)_KEY=["']?|Signature=|Access=|(?i:{_TOKEN}[ \[]|password\[)){_RANDOM}"""
    ),
    ("token",): rf"(?i){_TOKEN}{_ASSIGNED}{_VALUE}",
    ("-pass", "_pass", "sshpass", "login "): (
        rf"(?i)(?P<password>--[\w-]{{0,30}}pass(?:w(?:or)?d|phrase)|sshpass -p"
        rf"|(?:docker|podman|helm registry) login [^|;&]{{0,200}}?(?<= )-p) +(?!-){_PHRASE}"
    ),
    (
        "token ",
        "key ",
        "secret ",
        "-ak ",
        "-sk ",
    ): rf"(?i)--(?:[\w-]{{0,30}}?(?:{_TOKEN}|{_KEY})|[as]k) +(?!-){_VALUE}",
    ("curl ",): r"""curl [^|;&]{0,200}?(?<= )(?:-u|--user) ["']?[^\s:]+:(?P<sure>[^\s"']+)""",
    ("authorization",): (
        rf"""(?i)authorization{_ASSIGNED}b?\\?["']?(?:(?:basic|bearer|token|negotiate) +)"""
        r"(?P<sure>[\w.~+/=-]{4,})"
        rf"""|authorization{_ASSIGNED}b?\\?["']?(?:(?:aws|obs) )?(?P<bare>[\w.~+/=:-]{{20,}})"""
    ),
    ("bearer ",): r"(?i)bearer +(?P<bare>[\w.~+/=-]+)",
    ("cookie",): rf"""(?i)cookie{_ASSIGNED}["']?[\w.-]+=(?P<sure>[^"'`]+)""",
    ("://",): (
        r"://(?:[^/\s:]{0,200}:(?P<sure>[^/\s]{1,500})|(?P<bare>[^/\s:@]{20,500}))@(?=[\w\[])"
    ),
    (
        *("hf_", "sk-", "github_pat", "glpat", "xox", "akia", "asia", "pypi-", "eyj", "ms-"),
        *(f"gh{kind}_" for kind in "pousr"),
    ): (
        r"(?<![A-Za-z0-9])(?P<sure>(?:hf|gh[pousr])_[A-Za-z0-9]{20,}|github_pat_\w{20,}"
        r"|(?:sk|glpat|xox[abprs]|pypi)-(?=[\w-]{0,80}?[A-Za-z0-9]{16})[\w-]{20,}"
        r"|ms-[0-9a-f]{8}-[0-9a-f-]{27}|A[KS]IA[A-Z0-9]{16}\b"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.?[\w-]*)"
    ),
    ("private key",): (
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?P<sure>(?:(?!-----END|`).)+)"
    ),
}
_HINTS = [(hint, form) for hints, form in _FORMS.items() for hint in hints]
# What stands where a secret would: nothing, a reference to one, or a mask.
_STAND_IN = (
    r"(?i)(?:none|null|nil|true|false|yes|no|empty|unset|\W+|x+|(?-i:\$[A-Z_]+)|\$\{\w+\}|\$\{\{.*|%\w+%?"
    r"|<.*|\{\w*\}|\[(?:masked|redacted|hidden|pad|unk|cls|sep|mask)\]|your[\w-]*)[.)\]}]*"
)
# What follows `token:` or `key:` in prose and in code: a word, a number, a path, a call.
_PROSE = r"(?:[A-Za-z][a-z]{0,15}(?:[_.-][a-z]{1,15}){0,4}|-?[\d.]{1,12}[a-z]{0,2})[.:)\]}]*"
_CODE = (
    r"[a-z_.]*[(\[][a-z_.]*[)\]]*|[/~.]/?[a-z._-]+/[a-z_.][\w./-]*"
    r"|(?:self|args|os|config)\.[\w.]+\)*|[^ -~]+"
)
# Any other word may be someone's password.
_AFTER_PASSWORD = (
    r"(?i)(?:is|was|not|the|or|and|for|to|must|cannot|required|missing|invalid|incorrect|wrong"
    r"|expired|error|failed|permission|authentication|option|argument|via|str|passw(?:or)?d)\W*"
)
_SHORTEST_KEY = 6
_SHORTEST_SOUGHT = 8
# A row of a PEM or OpenSSH key, whose first line may be out of sight.
_KEY_ROW_LENGTHS = (64, 70)
_KEY_ROW = r"(?=.*[A-Z].*[A-Z])(?=.*[a-z])(?=.*\d)(?!.*/[a-z]{3,}/[a-z]{3})[A-Za-z0-9+/]+=*"


def mask(text: str) -> str:
    return edited(text, _masks(_spans(text)))


def mask_part(part: str, line: str) -> str:
    """A value taken from a line, where the words that gave it away stayed behind."""
    hidden, at = mask(line), line.find(part)
    return mask(part if at < 0 or part in hidden else hidden[at : at + len(part)])


def mask_lines(lines: list[str]) -> list[str]:
    """Lines that follow one another, as the last, short row of a key is known only by the next."""
    return [
        re.sub(r"[\w+/=]+$", lambda row: "*" * len(row[0]), line)
        if "-----END" in following and "PRIVATE KEY" in following
        else mask(line)
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    ]


def masked(result: Value) -> Value:
    """A report, or any other result. A secret that is seen once is masked wherever it recurs."""
    found = {text: spans for text in texts_in(result) if (spans := list(_spans(text)))}
    if not found:
        return result
    values = {text[start:end] for text, spans in found.items() for start, end in spans}
    sought = [one for one in values if len(one) >= _SHORTEST_SOUGHT and not one.isalpha()]

    def editor(text: str) -> list[Edit]:
        again = (re.finditer(re.escape(one), text) for one in sought if one in text)
        return _masks([*found.get(text, ()), *(m.span() for matches in again for m in matches)])

    return rewritten(result, editor)


def _masks(spans: Iterable[Span]) -> list[Edit]:
    edits: list[Edit] = []
    for start, end in sorted(spans):
        start = max(start, edits[-1].end) if edits else start
        if start < end:
            edits.append(Edit(start, end, "*" * (end - start)))
    return edits


def _spans(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for form in dict.fromkeys(form for hint, form in _HINTS if hint in lowered):
        yield from (m.span(m.lastgroup or 0) for m in re.finditer(form, text) if _is_secret(m))
    last = text.rpartition(" ")[2]
    if len(last) in _KEY_ROW_LENGTHS and re.fullmatch(_KEY_ROW, last):
        yield len(text) - len(last), len(text)


def _is_secret(found: re.Match[str]) -> bool:
    value = found[found.lastgroup or 0]
    if re.fullmatch(_STAND_IN, value):
        return False
    if found.lastgroup == "sure":
        return True
    lead = found.string[found.start() : found.start(found.lastgroup or 0)]
    is_password = "password" in found.re.groupindex
    if not is_password and len(value) < _SHORTEST_KEY:
        return False
    if found.lastgroup != "bare":
        return True
    if re.fullmatch(_CODE, value):
        return False
    if is_password:
        return not re.fullmatch(_AFTER_PASSWORD, value)
    if lead.endswith("="):  # a setting, not a sentence
        return not re.fullmatch(r"-?[\d.]{1,12}\)*|token\)*", value)
    return not re.fullmatch(_PROSE, value)
