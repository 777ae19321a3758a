"""Keep the last few lines of each rank, at little cost to a log that has no ranks."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import stringzilla

from logscope.parse.filenames import is_cann_log, rank_in_path
from logscope.scan.scanner import line_end
from logscope.scan.watch import Page, Place

_LABEL = rb"(?:\[(?:[Rr]ank|RANK|default)[ =:_]?|\b[Rr]ank[ =_]|Worker_TP)(\d{1,5})[\]:,| _]"
_LABEL_SIGNS = (b"ank", b"RANK", b"[default", b"Worker_TP")
_EDGE_BYTES, _LONGEST_LINE = 8192, 400
_LINES_KEPT, _MOST_LABELS, _MOST_WRITERS = 6, 64, 8192


class Said(NamedTuple):
    file: str
    line: int
    text: str


class LastLines:
    triggers = ()

    def __init__(self) -> None:
        self.by_label: dict[str, dict[bytes, list[Said]]] = {}  # by file; the latest first
        self.by_file: dict[str, list[Said]] = {}

    def see(self, place: Place) -> None:
        """Unused: this watcher reads blocks, not single lines."""

    def skim(self, page: Page) -> None:
        file, data = page.file, page.data
        if len(self.by_file) + len(self.by_label) >= _MOST_WRITERS:
            return
        if (own := is_cann_log(file)) or rank_in_path(file) is not None:
            lines = list(islice(_from_the_end(page, b"\n"), 1 if own else _LINES_KEPT))
            self.by_file[file] = (lines + self.by_file.get(file, []))[: 1 if own else _LINES_KEPT]
            return
        labels = self.by_label.get(file, {})
        edges = data[:_EDGE_BYTES] + data[-_EDGE_BYTES:]
        if len(labels) < _MOST_LABELS and any(sign in edges for sign in _LABEL_SIGNS):
            found = Counter(label[0] for label in re.finditer(_LABEL, edges))
            labels |= {label: [] for label, _ in found.most_common(_MOST_LABELS)} | labels
        for label, earlier in labels.items():
            labels[label] = [*islice(_from_the_end(page, label), _LINES_KEPT), *earlier][
                :_LINES_KEPT
            ]
        if labels:
            self.by_label[file] = labels

    def forget(self, file: str) -> None:
        self.by_label.pop(file, None)
        self.by_file.pop(file, None)

    def consoles(self, files: set[str]) -> Iterator[dict[int, list[Said]]]:
        """Each group of ranks whose lines can be set side by side."""
        for file in files & self.by_label.keys():
            styles: dict[bytes, dict[int, list[Said]]] = {}
            for label, lines in self.by_label[file].items():
                style, rank = re.sub(rb"\d", b"", label), int(re.sub(rb"\D", b"", label))
                styles.setdefault(style, {})[rank] = lines
            yield from styles.values()
        ranks = [(rank_in_path(f), f) for f in files & self.by_file.keys() if not is_cann_log(f)]
        by_rank = {rank: self.by_file[file] for rank, file in ranks if rank is not None}
        if len(by_rank) == len(ranks):  # a repeated rank means that the files are of several runs
            yield by_rank


def _from_the_end(page: Page, mark: bytes) -> Iterator[Said]:
    data, end, number = page.data, len(page.data), page.lines_before + page.lines
    while (at := stringzilla.Str(data).rfind(mark, 0, end)) >= 0:
        start = max(data.rfind(b"\n", 0, at + 1), 0)
        text = data[start : min(line_end(data, start + 1), start + _LONGEST_LINE)].strip()
        number -= stringzilla.count(data, b"\n", start, end)
        if text:
            yield Said(page.file, number + 1, text.decode(errors="replace"))
        if not (end := start):
            return
