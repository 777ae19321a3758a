"""Replace users, hosts and addresses with placeholders, for a report that is to be posted."""

import ipaddress
import os
import platform
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from logscope.privacy.rewriting import Edit, Value, edited, rewritten, texts_in
from logscope.privacy.secrets import mask, masked

_NAME = r"[A-Za-z0-9_](?:[\w.-]{0,62}[A-Za-z0-9_])?"
# A folder's name may be in any script.
_OWNER = r"(?u:(?:[A-Z]{2,15}\\(?=[a-z]))?[\w%](?:[\w.@%-]{0,62}\w)?)"
_HOMES = r"(?:/(?:\w{1,12}[_-])?home(?:s|dirs?|[_-]?\d{1,2})?|/[Uu]sers?|[A-Z]:\\+(?:Users|用户))"
_HOST = r"[A-Za-z](?:[A-Za-z0-9_.-]{0,120}[A-Za-z0-9])?"
# Where other things stand too, only a name such as `node-12` is taken for a host.
_NUMBERED = r"(?=[A-Za-z-]{1,60}\d)[A-Za-z][A-Za-z0-9-]{0,62}[A-Za-z0-9](?:\.[a-z0-9-]+){0,6}(?!\w)"
_IS = r"""["']? {0,12}[=:\[] {0,2}[\["']?"""
_IPV4 = r"(?:\d{1,3}\.){3}\d{1,3}"
_DOMAIN = r"(?:com|cn|net|org|edu|gov|io|cloud|internal|local|localdomain|lan|corp|svc)"

# A group is named for the kind of thing that it holds. Earlier forms win where two overlap.
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"://(?:(?P<user>{_NAME})(?::[^/\s]*)?@)?(?:\*+@)?(?P<host>{_HOST})?",
        r"(?<![\w.+-])(?P<email>[\w.+-]{1,64}@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})\b(?!:[~/])",
        rf"(?:^|[\[)] ?)(?P<user>(?u:[^\W\x00-\x7f]{{1,16}}))@(?={_HOST}[: ])",
        rf"(?<![\w.@/-])(?P<user>{_NAME})?(?<=[^\x00-/:-@\[-^`{{-\x7f])@(?:(?={_IPV4})|(?!sha256:|[A-Z]+_\d|plt\b)(?P<host>{_HOST})(?![\w@(]))",
        r"(?<![\w:-])(?:(?<=[a-z]{3}:)|)(?P<mac>(?:[0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}"
        r"|(?:[0-9A-Fa-f]{2}-){5}[0-9A-Fa-f]{2})(?![\w-]|:\w)",
        r"(?i)(?:mac|addr|address|ether):(?P<mac>(?:[0-9a-f]{2}:){5}[0-9a-f]{2})(?![\w:])",
        rf"(?:(?<![\w:.])|(?<=[g-zG-Z]:)|(?<=(?i:addr))(?!:))(?P<ip>(?:[0-9A-Fa-f]{{0,4}}:){{2,7}}"
        rf"(?:{_IPV4}|[0-9A-Fa-f]{{0,4}}))(?!\w)",
        rf"(?:(?<![A-Za-z0-9.])|(?<=(?i:ip))|(?<=(?i:addr|host|peer|from))|(?<=(?i:server))"
        rf"|(?<=(?i:address))|(?<=[a-z]\.)|(?<=[a-z])(?=(?:10|172|192)\.))(?P<ip>{_IPV4})"
        r"(?!\d|\.\d{1,3}(?!\d)|\.?(?i:rc|alpha|beta|b\d|post|dev|spc))",
        rf"[/\\]Users[/\\]+(?P<user>{_OWNER} {_OWNER})[/\\]",
        rf"(?<!\S)[-dlc](?:[-r][-w][-xsStT]){{3}}[.+]? +\d+ (?P<user>{_OWNER})",
        rf"(?:(?i:node_?list)=|\bLinux (?=\S+ \d\.\d+\.))(?P<host>{_HOST})",
        r"(?P<email>(?u:[\w.+-]{1,32}@[\w-]{1,63}\.(?:中国|公司|网络)))",
        rf"{_HOMES}[/\\]+(?P<user>{_OWNER})",
        rf"(?:(?<![\w/~])~(?={_OWNER}/)|/pytest-of-|/torchinductor_)(?P<user>{_OWNER})",
        rf"(?i)(?<![a-z])(?:user[ _]?name|logname|owner){_IS}(?P<user>{_OWNER})",
        rf"(?:用户名?|账号|账户) ?[:：=] ?(?P<user>{_OWNER})",
        rf"(?:主机名?|节点名称?) ?[:：=] ?(?P<host>{_HOST})",
        rf"(?:(?<![A-Za-z])(?:USER|user)(?:=[\"']?|[\"']: ?[\"'])|uid=\d+\()(?P<user>{_OWNER})",
        rf"(?i)(?<![a-z])(?:(?:host|node|pod)_?name(?<!node_name)(?<!nodename)|master[_-]addr"
        rf"|slurmd_nodename|rdzv[_-]endpoint){_IS}(?P<host>{_HOST})",
        rf"(?i)(?:--(?:host|master[_-]addr|rdzv[_-]endpoint) |\bhost=[\"']?|^ *host {{2,}}: "
        rf"|[\"']host[\"']: ?[\"']|resolve host(?:name)?:? )(?P<host>{_HOST})",
        rf"(?i)(?:\b(?:host|server|peer)(?:{_IS}| [`']?)|\[pod/)(?P<host>{_NUMBERED})",
        rf"(?:addresses of|connect to|connected to|listen on) [(\[](?P<host>{_HOST})[,\]]",
        rf"(?<![\w./<-])(?P<host>(?=[a-z]){_NUMBERED})(?::\d{{4,5}}\b(?!\])|:\d+:\d+ \[)",
        rf"^(?P<host>(?=[a-z]){_NUMBERED}): ",  # pdsh
        rf"(?:srun: error: |slurmstepd-|\d ON |\d on node )(?P<host>{_HOST})(?=: | CANCEL| exited)",
        r"\b(?P<host>(?:ip|node|host)(?:-\d{1,3}){4})\b",
        rf"^\[(?P<host>{_HOST}):\d{{4,7}}\] ",  # Open MPI
        rf"^[A-Z][a-z]{{2}} [ \d]\d \d\d:\d\d:\d\d (?P<host>{_HOST}) [\w./-]+(?:\[\d+\])?: ",
        rf"(?<![\w./-])(?P<host>(?:[a-z0-9][a-z0-9-]{{0,62}}\.){{2,8}}{_DOMAIN})(?![\w(-]|\.\w)",
    )
]
# Chinese has no spaces, so each character may begin a name.
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W_]")
_AFTER_VERSION = re.compile(
    r"(?i)(?:version|\bver|cann|toolkit|driver|firmware|kernels?|nnal|nnae|nnrt|hdk|release|版本)"
    r"(?:[\W_]{0,4}(?:is|of|为))?[\W_]{0,4}$|(?:[=<>~]=|\.so\.) ?$"
)
_AFTER_ADDRESS = re.compile(
    r"(?i)(?:(?<![hp])ip|addr|address|host|server|peer|connect\w* (?:to|from))[\W_]{0,4}$|//$|@$"
)
_NO_HOST = re.compile(
    r"(?i)\.(?:py|cc?|cpp|h|hpp|go|rs|sh|so|log|txt|json|om|onnx|cu)$"
    r"|^(?:b?float|u?int|fp|python|ipv|sha|rank|device|step|epoch|layer|conv|input|output)-?\d+$"
)

# These name no person and no machine, and advice depends on some of them.
_PUBLIC = frozenset(
    """
    root hwhiaiuser hwdmuser hwbaseuser hwsysuser custaicpuuser ma-user git localhost none null
    unknown github.com gitee.com gitcode.com huggingface.co hiascend.com www.hiascend.com
    pytorch.org www.mindspore.cn modelscope.cn www.modelscope.cn docs.vllm.ai onnx.ai
    """.split()  # noqa: SIM905
)
# Common words are hidden only where a pattern shows them to be a user or a host.
_ORDINARY = frozenset(
    """
    admin ai app ascend build cann ci code data default dev device docker host log logs main
    master model models node npu python rank run runner server service share test tmp train ubuntu
    user work worker workspace
    """.split()  # noqa: SIM905
)
_MOST_WORDS = 12


class Redactor:
    """Call it on text. One name gets one placeholder for as long as the redactor lives.

    A name that was once seen as a user or a host is hidden wherever it stands from then on, so
    `learn` all the text first where that is possible. Secrets are masked too.
    """

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}
        self._first_words: set[str] = set()
        self._placeholders: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self.know("host", platform.node())
        self.know("user", os.environ.get("USER", ""))
        self.know("user", os.path.basename(os.path.expanduser("~")))

    def __call__(self, text: str) -> str:
        text = mask(text)
        self.learn(text)
        return edited(text, self.edits(text))

    def know(self, kind: str, name: str) -> None:
        name = name.lower()
        first = _WORD.match(name)
        if first and name not in _PUBLIC | _ORDINARY and len(name) > 1 and not name.isdigit():
            self._kinds.setdefault(name, kind)
            self._first_words.add(first[0])
            if kind == "host" and re.match(r"[a-z][\w-]*\d[\w-]*\.", name):
                self.know(kind, name.partition(".")[0])

    def learn(self, text: str) -> None:
        for start, end, kind in _by_form(text):
            if kind in ("user", "host", "ip"):
                self.know(kind, text[start:end])

    def edits(self, text: str) -> list[Edit]:
        found: list[tuple[int, int, str]] = []
        taken = bytearray(len(text))
        for start, end, kind in (*_by_form(text), *self._by_name(text)):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                found.append((start, end, kind))
        return [Edit(a, b, self._placeholder(kind, text[a:b])) for a, b, kind in sorted(found)]

    def _by_name(self, text: str) -> Iterator[tuple[int, int, str]]:
        words = list(_WORD.finditer(text))
        for index, first in enumerate(words):
            if first[0].lower() in self._first_words:
                for last in reversed(words[index : index + _MOST_WORDS]):
                    if kind := self._kinds.get(text[first.start() : last.end()].lower()):
                        yield first.start(), last.end(), kind
                        break

    def _placeholder(self, kind: str, name: str) -> str:
        key = f"{kind} {name.lower()}"
        if key not in self._placeholders:
            self._counts[kind] += 1
            self._placeholders[key] = f"{kind}-{self._counts[kind]}"
        return self._placeholders[key]


def redacted(result: Value, hosts: Iterable[str] = ()) -> Value:
    """Any result, with the same placeholders throughout. `hosts` are names known to be hosts."""
    redactor, result = Redactor(), masked(result)
    for text in texts_in(result):
        redactor.learn(text)
    for host in hosts:
        redactor.know("host", host)
    return rewritten(result, redactor.edits)


def _by_form(text: str) -> Iterator[tuple[int, int, str]]:
    for form in _FORMS:
        for found in form.finditer(text):
            for kind, name in found.groupdict().items():
                start, end = found.span(kind)
                if name and _is_private(kind, name, text[max(start - 24, 0) : start]):
                    yield start, end, kind


def _is_private(kind: str, name: str, before: str) -> bool:
    if kind != "ip":
        return name.lower() not in _PUBLIC and not (kind == "host" and _NO_HOST.search(name))
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or name.startswith("255."):
        return False
    if address.version == 6:  # `Add::Face` and `::1a` are C++ or nothing
        return bool(re.search(r"\d", name)) and (len(name) > 6 or name.startswith("f"))
    if _AFTER_VERSION.search(before):
        return address.is_private and not name.startswith("0.") and "version" not in before.lower()
    # Few machines have an address such as 8.0.0.1, and many releases have such a number.
    like_version = address.packed[0] < 10 and 0 in address.packed and max(address.packed) < 100
    return not like_version or bool(_AFTER_ADDRESS.search(before))
