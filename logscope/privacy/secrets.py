"""Mask tokens and passwords. A mask is as long as what it hides, so places in a line stay true."""

import re
from collections.abc import Iterator

from logscope.privacy.rewriting import Edit, Value, edited, rewritten

# A value runs to its closing quote, or else to the next separator.
_VALUE = r"""(?:b?\\?"(?P<double>[^"\\]+)|b?'(?P<single>[^']+)|(?P<bare>[^\s"'`,;&，。；）]+))"""
_ASSIGNED = r"""\\?["'\]]{0,2} {0,2}(?:=>|:=|[=:：](?![=:])) {0,2}"""
_PASSWORD = r"(?:pass(?:w(?:or)?d|phrase)|(?<=[_-])pass|(?<=[a-z][_-])pwd|密码|口令)"
_KEY = (
    r"(?:(?:api|access|secret|private|account|app|auth|license|master|encryption)[ _-]?key"
    r"(?:[_-]?id)?|secret|credentials?|密钥|令牌|(?<![a-z])[as]k|(?<=[?&])(?:sig|key)|signature)"
)
# A model's tokens are no secret.
_TOKEN = (
    r"(?<!bos_)(?<!eos_)(?<!pad_)(?<!unk_)(?<!sep_)(?<!cls_)(?<!mask_)(?<!per_)(?<!stop_)"
    r"(?<!next_)(?<!first_)(?<!last_)(?<!image_)(?<!video_)token"
)

# Each form, after the words of which a line must hold one. Patterns compile on first use.
_FORMS: dict[tuple[str, ...], str] = {
    ("pass", "pwd", "密码", "口令"): rf"(?i)(?P<password>{_PASSWORD}){_ASSIGNED}{_VALUE}",
    ("key", "secret", "credential", "密钥", "令牌", "sig"): rf"(?i){_KEY}{_ASSIGNED}{_VALUE}",
    ("ak=", "sk=", "ak:", "sk:", "ak =", "sk =", 'ak"', 'sk"', "ak'", "sk'"): (
        rf"(?i)(?<![a-z])[as]k{_ASSIGNED}{_VALUE}"
    ),
    ("token",): rf"(?i){_TOKEN}{_ASSIGNED}{_VALUE}",
    ("-pass", "_pass", "sshpass", "login "): (
        rf"(?i)(?P<password>--[\w-]{{0,30}}pass(?:w(?:or)?d|phrase)|sshpass -p"
        rf"|(?:docker|podman|helm registry) login [^|;&]{{0,200}}?(?<= )-p) +(?!-){_VALUE}"
    ),
    ("--",): rf"(?i)--[\w-]{{0,30}}?(?:{_TOKEN}|{_KEY}) +(?!-){_VALUE}",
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
    ("hf_", "sk-", "gh", "github_pat", "glpat", "xox", "akia", "asia", "pypi-", "eyj", "ms-"): (
        r"(?<![A-Za-z0-9])(?P<sure>(?:hf|gh[pousr])_[A-Za-z0-9]{20,}|github_pat_\w{20,}"
        r"|(?:sk|glpat|xox[abprs]|pypi)-(?=[\w-]{0,80}?[A-Za-z0-9]{16})[\w-]{20,}"
        r"|ms-[0-9a-f]{8}-[0-9a-f-]{27}|A[KS]IA[A-Z0-9]{16}\b"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.?[\w-]*)"
    ),
    ("private key",): (
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?P<sure>(?:(?!-----END|`).)+)"
    ),
}
# What stands where a secret would: nothing, a reference to one, or a mask.
_STAND_IN = (
    r"(?i)(?:none|null|nil|true|false|yes|no|empty|unset|\W+|x+|\$\{?\w+\}?|\$\{\{.*|%\w+%?"
    r"|<.*|\{\w*\}|\[(?:masked|redacted|hidden|pad|unk|cls|sep|mask)\]|your[\w-]*)[.)\]}]*"
)
# What follows `token:` or `key:` in prose and in code: a word, a number, a path, a call.
_PROSE = r"(?:[A-Za-z][a-z]{0,15}(?:[_.-][a-z]{1,15}){0,4}|-?[\d.]{1,12}[a-z]{0,2})[.:)\]}]*"
_CODE = r"[\w.]*[(\[].*|[/~.]/?[\w.-]+/[a-z_.][\w./-]*|(?:self|args|os|config)\.[\w.]+\)*|[^ -~]+"
_SHORTEST_KEY = 6


def mask(text: str) -> str:
    return edited(text, secrets_in(text))


def masked(result: Value) -> Value:
    """A report, or any other result, with the secrets in all of its text masked."""
    return rewritten(result, secrets_in)


def secrets_in(text: str) -> list[Edit]:
    edits: list[Edit] = []
    for start, end in sorted(_spans(text)):
        start = max(start, edits[-1].end) if edits else start
        if start < end:
            edits.append(Edit(start, end, "*" * (end - start)))
    return edits


def _spans(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    for hints, form in _FORMS.items():
        if any(hint in lowered for hint in hints):
            yield from (m.span(m.lastgroup or 0) for m in re.finditer(form, text) if _is_secret(m))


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
    if lead.endswith("=") or lead.startswith(("-", "sshpass")):  # a setting, not a sentence
        return is_password or not re.fullmatch(r"-?[\d.]{1,12}\)*", value)
    if is_password:  # `password: is required` goes on, and `password: letmein` ends
        goes_on = re.match(r" [a-z]+\b(?![=:])", found.string[found.end() :])
        return not (goes_on and re.fullmatch(r"[A-Za-z]+", value))
    return not re.fullmatch(_PROSE, value)
