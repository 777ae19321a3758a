"""Short forms for a narrow screen: of a log's name, and of a line beside its columns."""

import re
from collections import Counter

from logscope.parse import Event
from logscope.parse.filenames import read_name, shared_folder
from logscope.parse.prefixes import read_prefix
from logscope.parse.stamps import find_stamp
from logscope.viewing.logs import Log

_LEVEL = r"\b(?:ERROR|FATAL|CRITICAL|WARNING|WARN|INFO|DEBUG)\b(?![./]):?"
_RANK = r"\[rank ?\d+\]:?"
_LEFTOVERS = r"\[[ |]*\]:?|(?<=\[)[ |]+|(?<!\S)(?:[-|:]|>>)(?!\S)"


def file_labels(logs: list[Log]) -> list[str]:
    """A short label for each log; empty for a lone log, or for a CANN log whose rank is shown."""
    if len(logs) < 2:
        return [""] * len(logs)
    paths = [re.sub(r"\.(?:log|txt|out)$", "", log.name.replace("!", "/")) for log in logs]
    names = [
        (log.origin.host, path.rpartition("/")[2]) for log, path in zip(logs, paths, strict=True)
    ]
    folders = [path.split("/")[:-1] for path in paths]
    shared = shared_folder(paths).count("/")
    uses = Counter(names)
    labels = []
    for log, name, below in zip(logs, names, folders, strict=True):
        if read_name(log.name):
            labels.append("" if log.origin.rank is not None else name[1].partition("_")[0])
        else:
            labels.append("/".join([*below[shared:] * (uses[name] > 1), name[1]]))
    return labels


def in_brief(text: str, event: Event, rank_shown: bool) -> tuple[str, bool]:
    """The line without the time, level and rank of its columns, and whether it had a time."""
    if event.time:
        return f"{event.module} {text[max(text.rfind(event.message), 0) :]}", True
    end = read_prefix(text).length
    moment, start, stop = find_stamp(text)
    # A date further on is a part of the message.
    timed = bool(moment) and start <= end + 1
    end = max(end, stop + text.startswith("]", stop)) if timed else end
    prefix = re.sub(_LEVEL, "", text[:start] + text[stop:end]) if timed else text[:end]
    prefix = re.sub(_RANK, "", prefix) if rank_shown else prefix
    if prefix == text[:end]:
        return text, False
    prefix, rest = " ".join(re.sub(_LEFTOVERS, "", prefix).split()), text[end:]
    return prefix + rest if prefix else rest.removeprefix(" "), timed
