"""Take the stack of launcher, CI and logger prefixes off a console line."""

import re
from functools import lru_cache
from typing import NamedTuple

from logscope.parse.events import Event, Level

_LEVEL = r"(?:ERROR|FATAL|CRITICAL|WARNING|WARN|INFO|DEBUG)"
_PREFIX = (
    r"(?: {0,2}(?:"
    r"(?:\d+[-/]\d\d(?:[-/]\d+)?[-T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d[\d.,:+Z]*"  # a time
    rf"(?: [\w.]+(?= {_LEVEL} ))?"  # and a logger's name
    r"|\[(?!Error\]: |Errno |dev(?:id|ice) \d+\] {4})[^\[\]]{1,90}\]"  # [rank3]:  [ERROR]
    r"(?:<std...>)?:?"
    r"|\((?:[^()]|\([^()]*\)){0,80}?(?:pid=|PID:)[^()]*\)"  # vLLM, Ray, torch_npu
    rf"|{_LEVEL}\b(?::[\w.]+:(?!:)|:)?"
    r"|[IWEF]\d{4,8} [\d:.]+ +\d* ?\S+\]|(?:[IWEF] )?[\w./]+:\d+\]"  # glog
    r"|(?:[\d.]{10,} [IWE]|E(?=   |$)|[-|])(?= )"  # llama.cpp, pytest, separators
    r"|[A-Za-z][\w.-]* +\|(?= |$)|#\d+ \d+\.\d+|>+(?= )"  # docker compose and build, a quoted mail
    r"|(?:[a-z][a-z-]*\d[\w-]*|[\d.]+|\S+ \S+\[\d+\]):(?= |$)"  # pdsh, srun, syslog
    # Not a compiler's place, a command or a test's name, which belong to the message:
    r"|(?!loc\(|[^\s:]+:\d+:(?:\d+:)? (?:(?:fatal )?error|warning|note|Failure|undefined)\b)"
    r"(?:[^\s:./]*[./][^\s:]*[:-])?\d+[:-]"  # grep -n
    r"|(?![+$#] |\S+::|\S+ \S+ \.\.\. )"
    rf"(?:\S+ ){{1,3}}?(?=\[{_LEVEL}\]|{_LEVEL}(?::| [-|] ))"  # anything else before a level
    r"))*"
)
_LEVEL_MARK = (
    rf"\b{_LEVEL}\b(?![./])|(?<=\[)(?i:{_LEVEL})(?=\])|(?<![^\s\[])[IWEF](?=\d* |\d{{3}}|[:\]]|$)"
)
_LEVELS: dict[str, Level] = {"E": "error", "F": "error", "C": "error", "W": "warning"}
_WRITER = (
    r"#\d+(?= \d+\.\d)|\[(?:rank|default) ?\d+\]|\[\d+,\d+\]|\[pod/[^\]]+\]|pid=\d+(?:, ip=[\d.]+)?"
    r"|(?<!\S)(?![A-Z]+ )[\w.-]*[a-z][\w.-]*(?= +\|)|(?<!\S)[a-z-]*\d[\w.-]*(?=: )"
)

_RANK_LABEL = (
    r"\[rank ?(\d{1,9})\]|\[\d+,(\d{1,9})\]<std|\((?:Vllm)?Worker(?:[_ ]TP| rank=)(\d+)(?:_EP\d+)? "
)
_LOCAL_LABEL = r"\[default(\d{1,9})\]|^(\d{1,9})$"

# Every prefix that states an error level holds one of these.
TRIGGERS = (
    *("ERROR", "FATAL", "CRITICAL", "rror]", "atal]", "ritical]", " E ", " F ", "E   "),
    *(f"[{level}{after}" for level in "EF" for after in " :]0123456789"),
    *(f"{level}{month:02}" for level in "EF" for month in (*range(1, 13), 20)),
)


class Prefix(NamedTuple):
    length: int
    level: Level
    stream: str
    from_pytest: bool = False  # it ends with the `E` that pytest puts before an exception


@lru_cache(maxsize=1024)  # the frames of tracebacks repeat
def read_prefix(text: str) -> Prefix:
    # A table's row only looks like a stack of container names.
    row = text.find("| ") if text.endswith("|") and text.count("|") > 3 else -1
    match = re.compile(_PREFIX).match(text, 0, row + 2 if row >= 0 else len(text))
    if not match or not match.end():
        return Prefix(0, "none", "")
    marks = re.findall(_LEVEL_MARK, match[0])
    # The innermost level is the writer's own; the outer ones belong to whatever relayed it.
    level = _LEVELS.get(marks[-1][0].upper(), "info") if marks else "none"
    stream = " ".join(re.compile(_WRITER).findall(text, 0, match.end() + 1))
    return Prefix(match.end(), level, stream, match[0][-2:].strip() == "E")


def message_starts(text: str) -> list[int]:
    """Offsets where the message may begin, last first, since its start can look like a prefix."""
    end, level, *_ = read_prefix(text)
    if not end:
        return [0]
    padding = len(text) - end - len(text[end:].lstrip())  # loggers pad a level to a fixed width
    after = range(end + (min(padding, 2) if level == "none" else padding), end, -1)[:3]
    return [*after, end, *(at for at in range(end - 1, 0, -1) if text[at - 1] in " :]>"), 0]


def labelled_rank(event: Event) -> int | None:
    """The rank in the launcher's label before the message."""
    lead = event.text[: max(event.text.rfind(event.message), 0) + 12]
    label = re.search(_RANK_LABEL, lead) or re.search(_LOCAL_LABEL, event.stream)
    return int(next(filter(None, label.groups()))) if label else None


def without_suffix(text: str) -> str:
    """Ray says at the end of a line how many workers printed it."""
    before = text.rpartition(" [repeated ")[0] if text.endswith("across cluster]") else ""
    return before or text
