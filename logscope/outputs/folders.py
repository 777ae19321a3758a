"""Find one run's files under a folder, and read what their names say."""

import os
import re
from typing import NamedTuple

from logscope.outputs.files import SUFFIXES, opening, suffix_of
from logscope.outputs.record import Record, Unreadable, listed

# ais_bench's and dumps' folder names sort by time. msame's do not, as their numbers are unpadded.
_SORTABLE_TIME = re.compile(r"\d{4}_\d\d_\d\d-\d\d_\d\d_\d\d|\d{14}|\d{8}_\d{6}")
_MSAME_TIME = re.compile(r"\d{6,8}(_\d+){3,4}")
_OUTPUT = re.compile(r"(.*?)(?:_output)?_(\d{1,4})")
_UNCONVERTED_DUMP = re.compile(r"[\w-]+\.[\w-]+(\.\d+){2,}")
_DEEPEST = 8


class OutputName(NamedTuple):
    sample: str  # the input file that it came from; or the model, for msame given single files
    position: int | None


def output_name(stem: str) -> OutputName:
    found = _OUTPUT.fullmatch(stem)
    return OutputName(found[1], int(found[2])) if found else OutputName("", None)


def flattened(name: str) -> str:
    """A node's or a tensor's name as it can appear in a file's."""
    return re.sub(r"[./\\ :]", "_", name)


def array_files(path: str, record: Record) -> list[str]:
    """The file itself, or the arrays of the newest run in the folder."""
    if not os.path.isdir(path):
        return [path]
    for _ in range(_DEEPEST):
        with opening(path):
            names = sorted(name for name in os.listdir(path) if not name.startswith("."))
        paths = [os.path.join(path, name) for name in names]
        folders = [one for one in paths if os.path.isdir(one)]
        if runs := [one for one in folders if _is_timed(one)]:
            path = _newest(runs)
            if len(runs) > 1:
                record.notice("newest-run", folder=path, n=len(runs))
        elif files := [one for one in paths if suffix_of(one) in SUFFIXES and one not in folders]:
            return files
        elif any(map(_UNCONVERTED_DUMP.fullmatch, names)):
            raise Unreadable(path, "compare.unconverted-dump")
        elif len(folders) > 1:
            shown = listed(map(os.path.basename, folders))
            raise Unreadable(path, "compare.several-folders", names=shown)
        elif folders:
            path = folders[0]
        else:
            break
    raise Unreadable(path, "compare.no-arrays")


def _is_timed(folder: str) -> bool:
    name = os.path.basename(folder)
    return bool(_SORTABLE_TIME.fullmatch(name) or _MSAME_TIME.fullmatch(name))


def _newest(runs: list[str]) -> str:
    names = [os.path.basename(run) for run in runs]
    if all(map(_SORTABLE_TIME.fullmatch, names)) and len(set(map(len, names))) == 1:
        return max(runs)
    return max(runs, key=lambda run: (os.path.getmtime(run), run))
