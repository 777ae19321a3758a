"""Account for each input: how much was read, how far it unpacked, and why it was cut short."""

from collections.abc import Callable
from typing import IO

from logscope.findings import Input
from logscope.messages import Language, say
from logscope.sources.chunks import CHUNK_BYTES, Chunks, size_to_line_end

# An input may unpack to this many times its size, or to this many bytes if that is more.
MOST_EXPANSION, FREE_EXPANSION_BYTES = 2000, 1 << 28
_PLAIN_ERRORS: dict[type, str] = {FileNotFoundError: "missing", PermissionError: "denied"}

Progress = Callable[[int, int | None], None]  # bytes read, and bytes in all if known


class ReadBudget:
    def __init__(self, language: Language, progress: Progress | None) -> None:
        self.total: int | None = None
        self._language: Language = language
        self._progress = progress
        self._done = self._packed = self._unpacked = 0  # the last two are per input

    def begin(self, size: int) -> None:
        self._packed, self._unpacked = size, 0

    def read(self, file: IO[bytes], record: Input, on_disk: bool = False) -> Chunks:
        # Unlike read, read1 hands over what was decompressed before a cut.
        read = getattr(file, "read1", file.read)
        try:
            at = file.tell() if on_disk else 0
            while chunk := read(size_to_line_end(file, at) if on_disk else CHUNK_BYTES):
                at += len(chunk)
                yield chunk
        except Exception as error:  # each format has its own errors for damaged data
            self.fail(record, error, "cut")

    def expand(self, file: IO[bytes], record: Input) -> Chunks:
        for chunk in self.read(file, record):
            self._unpacked += len(chunk)
            if self.expands_too_far(record):
                return
            yield chunk

    def expands_too_far(self, record: Input) -> bool:
        packed = self._packed or self._done  # a pipe has no size
        if too_far := self._unpacked > max(FREE_EXPANSION_BYTES, MOST_EXPANSION * packed):
            self.skip(record, "expands", unread=True, n=MOST_EXPANSION)
        return too_far

    def counted(self, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            self._done += len(chunk)
            if self._progress:
                self._progress(self._done, self.total)
            yield chunk

    def fail(self, record: Input, error: Exception, phrase: str = "unreadable") -> None:
        phrase = _PLAIN_ERRORS.get(type(error), phrase)
        if self.expands_too_far(record):  # the size limit caused this error, and is reported
            return
        record.skipped = None
        self.skip(record, phrase, unread=True, reason=getattr(error, "strerror", None) or error)

    def skip(self, record: Input, phrase: str, unread: bool = False, **values: object) -> None:
        record.skipped = record.skipped or say(phrase, self._language, **values)
        record.unread |= unread
