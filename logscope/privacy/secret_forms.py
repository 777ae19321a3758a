"""Find a secret that has no name: by its issuer's shape, or by its place in a command or header."""

import re
from collections.abc import Iterator

from logscope.findings import Span
from logscope.privacy.secret_names import is_stand_in

_GAP = r"""(?:\\?["'], ?\\?["']| +)"""  # between arguments, as typed or in a printed list
_OTHERS = r"[^|;&\n]{0,200}?(?<=[ \"'])"
_ARGUMENT = r"""(?:["']([^"'\n]+)(?=["'](?!,))|([^\s"'\\]+))"""
_TIED = r"""\\?["'\]]{0,2}(?:[ \t]*(?:=>|[=:,：|])[ \t]*|[ \t]+|>)\[?b?\\?["']?"""
_ISSUED = {
    "hf_|gh[pousr]_|npm_|gsk_|r8_|api_org_|dop_v1_|[sr]k_live_|sk_test_": r"[A-Za-z0-9]{20,}",
    "github_pat_|dckr_pat_|wandb_v1_|AIza|ya29\\.|hvs\\.|nvapi-|GOCSPX-": r"[\w-]{20,}",
    "sk-|glpat-|glrt-|gldt-|glcbt-|xox[abprs]-|xapp-|xai-|pypi-": (
        r"(?=[\w-]{0,80}?[A-Za-z][A-Za-z0-9]{9})(?=[\w-]{0,80}?[A-Z\d])[\w-]{20,}"
    ),
    "A[KS]IA|LTAI|AKID|HPUA": r"(?:[A-Z\d]{16}|[A-Za-z\d]{12,32}(?<![a-z]{5}))\b",
    "ms-": r"[0-9a-f]{8}-[0-9a-f-]{27}",
    "eyJ|SG\\.": r"[\w-]{8,}\.[\w-]{8,}\.?[\w-]*",
}

# Each form, after the words of which a line must hold one. Its groups are the secrets.
_FORMS: dict[tuple[str, ...], str] = {
    ("sshpass", "mysql", "mariadb"): (
        rf"(?:sshpass{_GAP}-p{_GAP}?|(?:mysql\w*|mariadb)\b{_OTHERS}-p(?![ \"'],?\s)){_ARGUMENT}"
    ),
    ("login", "mongo", "twine", "ipmitool", "redis-cli", "zip"): (
        rf"(?:(?:(?:docker|podman|nerdctl|registry|oc){_GAP}login|mongo\w*|twine){_OTHERS}-p"
        rf"|(?:ipmitool|\bunzip|(?<![\w.])zip){_OTHERS}-P|redis-cli{_OTHERS}-a){_GAP}{_ARGUMENT}"
    ),
    ("login(", ".connect("): (
        r"""(?:login|\.connect)\([^()]{0,200}?(?<![\w=])(?:key=)?["']((?=[^"']*\d)(?=[^"']*[A-Za-z])"""
        r"""[^"'./:]{8,})["']\)"""
    ),
    ("mc alias", "mc config"): r"mc (?:alias set|config host add)(?: \S+){3} (\S+)",
    ("lftp", "smbclient", "chpasswd", "pass:"): (
        r"""(?:lftp|smbclient)[^|;&]{0,200}? -[uU] ?[^\s,%]+[,%](\S+)|-pass(?:in|out)? pass:(\S+)"""
        r"""|echo ["']?\w+:([^\s"']+)["']? ?\| ?(?:sudo )?chpasswd"""
    ),
    ("proxy",): r"""(?i:proxy)["']?[=: ]+["']?[\w.-]+:(?!//)([^\s"']{1,200})@(?=\w)""",
    ("wandb", "swanlab"): rf"(?:wandb|swanlab){_GAP}login(?:{_GAP}-[\w-]+)*{_GAP}([\w-]{{16,}})",
    ("obsutil", "ossutil"): rf"util\w*{_GAP}config{_OTHERS}-i[ =](\w+){_OTHERS}-k[ =]{_ARGUMENT}",
    ("-stdin", "sudo -s"): (
        rf"(?:echo(?: -n)?|printf %s) {_ARGUMENT}[\"']? ?\|(?=[^|]{{0,200}}(?:-stdin|sudo -S))"
    ),
    ("curl",): rf"""curl{_OTHERS}(?:-u|--(?:proxy-)?user){_GAP}?["']?[^\s:]+:([^\s"']+)""",
    ("auth(", "auth=(", "auth': ("): r"""[Aa]uth(?:=|': )?\(["'][^"']*["'], ?["']([^"']+)""",
    ("authorization",): (
        rf"(?i)authorization(?:{_TIED}value)?{_TIED}(?:(?:basic|bearer|token|negotiate|apikey) +"
        r"([\w.~+/=-]{4,})|(?:(?:aws|obs|oss) )?((?=[a-z_.-]*[\d+/=:])[\w.~+/=:-]{16,}))"
    ),
    ("bearer",): r"(?i:bearer)(?: +|%20)((?![A-Za-z][a-z]*\b)[\w.~+/=-]{6,})",
    ("cookie", " -b "): rf"""(?i)(?:cookie{_TIED}|curl{_OTHERS}-b ["'])[\w.-]+=([^"'`\n]+)""",
    # A password may hold `/` or `@`, so a port and a path are ruled out instead.
    ("://",): (
        r"""://(?:[^/\s:"']{0,200}:(?!\d{1,5}[/?,"'])((?:(?!://)[^\s"']){1,500})"""
        r"|((?![a-z._-]+@)[^/\s:@]{20,500}))@(?=[\w\[])"
    ),
    ("@tcp(",): r"\w:([^\s:]{1,200})@tcp\(",
    ("hook",): r"(?:hooks\.slack\.com/services|/bot/v2/hook|/api/webhooks)/([\w/-]{20,})",
    (
        *("hf_", "sk-", "sk_", "k_live", "_pat_", "glpat", "glrt", "gldt", "glcbt", "xox", "xapp-"),
        *("akia", "asia", "ltai", "akid", "hpua", "pypi-", "eyj", "ms-", "npm_", "r8_", "api_org"),
        *("_v1_", "aiza", "ya29", "hvs.", "nvapi", "gocspx", "xai-", "sg."),
        *(f"gh{kind}_" for kind in "pousr"),
    ): r"(?:(?<![A-Za-z0-9])|(?<=\\n))("
    + "|".join(f"(?:{start}){rest}" for start, rest in _ISSUED.items())
    + ")",
    ("private key",): r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:(?!-----END|`).)+)",
}
_HINTS = [(hint, form) for hints, form in _FORMS.items() for hint in hints]
# A row of a PEM or OpenSSH key, whose first line may be out of sight.
_KEY_ROW_LENGTHS = (64, 70)
_KEY_ROW = r"(?=.*[A-Z].*[A-Z])(?=.*[a-z])(?=.*\d)(?!.*/[a-z]{3,}/[a-z]{3})[A-Za-z0-9+/]+=*"


def shaped_secrets(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for form in dict.fromkeys(form for hint, form in _HINTS if hint in lowered):
        for found in re.finditer(form, text):
            values = enumerate(found.groups(), 1)
            yield from (found.span(n) for n, value in values if value and not is_stand_in(value))
    last = text.rpartition(" ")[2]
    if len(last) in _KEY_ROW_LENGTHS and re.fullmatch(_KEY_ROW, last):
        yield len(text) - len(last), len(text)
