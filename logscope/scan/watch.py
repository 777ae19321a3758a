"""Show other readers the quiet lines that they care about, with a way to look around each."""

from collections import deque
from collections.abc import Iterator
from typing import Protocol

import stringzilla

from logscope.scan.scanner import Block, Watched, line_end, lines_at

LOOK_BACK_BYTES = 1 << 22
_LOOK_AHEAD_BYTES = 1 << 16


# By line number: the text, and how many lines it stands for (0 if only a watcher read it).
Kept = dict[int, tuple[str, int]]


class Page:
    """A block, with its file, its line numbers and links to its neighbours."""

    def __init__(
        self, file: str, lines_before: int, block: Block, kept: Kept | None = None
    ) -> None:
        self.file = file
        self.kept = kept
        self.lines_before = lines_before
        self.data = block.data
        self.lines = block.lines
        self.marks = block.marks
        self.step = 1  # 0 for lines that were escaped into one, whose number they share
        self.previous: Page | None = None
        self.next: Page | None = None

    def holding(self, triggers: tuple[str, ...]) -> Iterator["Place"]:
        return self.places([at for trigger, at in self.marks if trigger in triggers])

    def places(self, offsets: list[int]) -> Iterator["Place"]:
        """The line around each of the ascending offsets, once."""
        for number, start, end, _ in lines_at(self.data, offsets):
            yield Place(self, self.lines_before + number * self.step, start, end)


class Place:
    """A line. It holds its block in memory, so keep what you read from it and not the place."""

    __slots__ = ("_end", "_page", "_start", "number")

    def __init__(self, page: Page, number: int, start: int, end: int) -> None:
        self.number = number
        self._page, self._start, self._end = page, start, end

    @property
    def file(self) -> str:
        return self._page.file

    @property
    def text(self) -> str:
        text = self._page.data[self._start : self._end].decode(errors="replace").rstrip("\r")
        if self._page.kept is not None:
            self._page.kept.setdefault(self.number, (text, 0))
        return text

    def follows(self, words: str) -> bool:
        """Whether `words` may be shortly above this line. False spares reading those lines."""
        start = self._start - _LOOK_AHEAD_BYTES
        found = stringzilla.contains(self._page.data, words.encode(), max(start, 0), self._start)
        return bool(found or (start < 0 and self._page.previous))

    def unfolded(self, lines: list[str], triggers: tuple[str, ...]) -> Iterator["Place"]:
        """Of `lines`, which were escaped into this one line, those that hold a trigger."""
        data = "".join(f"\n{line}" for line in lines).encode(errors="replace")
        page = Page(
            self.file, self.number, Block(data, 0, [], False, Watched(triggers).marks_in(data))
        )
        page.step = 0
        return page.holding(triggers)

    def before(self) -> Iterator["Place"]:
        """The lines above, nearest first, on into the previous file, since logs are rotated."""
        page, number, end = self._page, self.number - self._page.step, self._start - 1
        while True:
            while end > 0:
                start = page.data.rfind(b"\n", 0, end) + 1
                yield Place(page, number, start, end)
                number, end = number - page.step, start - 1
            if page.previous is None:
                return
            page = page.previous
            number, end = page.lines_before + page.lines, len(page.data)

    def after(self) -> Iterator["Place"]:
        page: Page | None = self._page
        number, end = self.number, self._end
        while page:
            while end < len(page.data):
                number, start, end = number + page.step, end + 1, line_end(page.data, end + 1)
                yield Place(page, number, start, end)
            page, end = page.next, 0


class Watcher(Protocol):
    @property
    def triggers(self) -> tuple[str, ...]: ...

    def see(self, place: Place) -> None:
        """Called for each line that holds one of the triggers."""

    def skim(self, page: Page) -> None:
        """Called for every block, after `see` was called for its lines."""


class Watch:
    """Keeps the last few blocks, so that a pipe can be looked back in as a file can."""

    def __init__(self, *watchers: Watcher) -> None:
        self._file = ""
        self._kept: Kept | None = None
        self._watchers = watchers
        self._seen: deque[Page] = deque()
        self._waiting: deque[Page] = deque()
        self._seen_bytes = self._waiting_bytes = 0

    @property
    def triggers(self) -> tuple[str, ...]:
        return tuple(trigger for watcher in self._watchers for trigger in watcher.triggers)

    def begin_file(self, file: str, kept: Kept | None) -> None:
        self._file, self._kept = file, kept

    def add(self, lines_before: int, block: Block) -> None:
        page = Page(self._file, lines_before, block, self._kept)
        if self._waiting:
            self._waiting[-1].next = page
        page.previous = (self._waiting or self._seen or [None])[-1]
        self._waiting.append(page)
        self._waiting_bytes += len(page.data)
        while self._waiting_bytes - len(self._waiting[0].data) >= _LOOK_AHEAD_BYTES:
            self._show_oldest()

    def end_file(self) -> None:
        while self._waiting:
            self._show_oldest()

    def _show_oldest(self) -> None:
        page = self._waiting.popleft()
        self._waiting_bytes -= len(page.data)
        for watcher in self._watchers:
            for place in page.holding(watcher.triggers):
                watcher.see(place)
            watcher.skim(page)
        self._seen.append(page)
        self._seen_bytes += len(page.data)
        while self._seen_bytes - len(self._seen[0].data) > LOOK_BACK_BYTES:
            self._seen_bytes -= len(self._seen.popleft().data)
            self._seen[0].previous = None
