"""Open each target down to its text streams."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, NamedTuple

from logscope.findings import Input
from logscope.messages import Language
from logscope.sources import packing
from logscope.sources.budget import Progress, ReadBudget
from logscope.sources.chunks import CHUNK_BYTES, Chunks, as_file, peek, widen_pipe
from logscope.sources.digest import NewerDigest, Stored, is_digest, is_event_list, read_digest
from logscope.sources.folders import Entry, list_folder
from logscope.sources.text import as_utf8, check_encoding, is_binary, is_not_utf16, is_utf8

MOST_LAYERS = 8
MOST_BUFFERED_ZIP_MB = 64
HEAD_BYTES = 8192
_NO_DOWNLOAD = rb"(?i)\0*$|\s*<(?:!doctype html|html)"
_LOG_NAME = r"(?i)(?:\blog(?:\.\d+)?|\.txt|\.err)$|(?:nohup|slurm-[\d_]+)\.out$"

Target = str | os.PathLike[str] | IO[bytes]


class Source(NamedTuple):
    name: str
    chunks: Chunks
    named: bool  # given by the user, not found in a folder or an archive
    stored: Stored | None = None  # its lines, if it comes from a digest and so has no chunks
    on_disk: bool = False  # its chunks are the very bytes of the file that it is named for


class Opener:
    """Yields sources one at a time; each must be read before the next is asked for."""

    def __init__(self, language: Language, encoding: str, progress: Progress | None) -> None:
        check_encoding(encoding, language)
        self.inputs: list[Input] = []
        self._encoding = encoding
        self._budget = ReadBudget(language, progress)

    def sources(self, targets: Sequence[Target]) -> Iterator[Source]:
        seen: set[tuple[int, int]] = set()
        plan = [step for target in dict.fromkeys(targets) for step in _plan(target, seen)]
        if all(entry.size or not named for entry, named, _ in plan):
            self._budget.total = sum(entry.size for entry, _, _ in plan)
        for entry, named, stream in plan:
            record = Input(entry.path)
            self.inputs.append(record)
            self._budget.begin(entry.size)
            if entry.error:
                self._budget.fail(record, entry.error)
            elif entry.passed_over:
                self._budget.skip(record, entry.passed_over)
            elif stream:
                yield from self._unpack(
                    record, self._budget.counted(self._budget.read(stream, record)), named
                )
            else:
                yield from self._open_file(record, named)

    def _open_file(self, record: Input, named: bool) -> Iterator[Source]:
        path = 0 if record.file == "-" else record.file
        try:
            with open(path, "rb", closefd=path != 0) as file:
                widen_pipe(file)
                on_disk = os.fstat(file.fileno()).st_size > CHUNK_BYTES
                chunks = self._budget.counted(self._budget.read(file, record, on_disk))
                yield from self._unpack(record, chunks, named, file if file.seekable() else None)
        except OSError as error:
            self._budget.fail(record, error)

    def _unpack(
        self,
        record: Input,
        chunks: Chunks,
        named: bool,
        seekable: IO[bytes] | None = None,
        depth: int = 0,
        unpacked: bool = False,
    ) -> Iterator[Source]:
        head, chunks = peek(chunks, HEAD_BYTES)
        if depth > MOST_LAYERS:
            self._budget.skip(record, "too-deep", unread=True, n=MOST_LAYERS)
        elif decompress := packing.decompressor(head):
            try:
                file = decompress(as_file(chunks))
            except ImportError as error:  # a Python built without that library
                self._budget.fail(record, error)
                return
            yield from self._unpack(
                record, self._budget.expand(file, record), named, depth=depth + 1, unpacked=True
            )
        elif packing.is_tar(head):
            yield from self._open_members(record, packing.tar_members(chunks), depth)
        elif packing.is_zip(head):
            if whole := seekable or self._buffer(record, chunks):
                yield from self._open_members(record, packing.zip_members(whole), depth, whole)
        else:
            on_disk = bool(seekable and record.file != "-" and is_utf8(head, self._encoding))
            for source in self._open_text(record, head, chunks, named, unpacked):
                yield source._replace(on_disk=on_disk and not source.stored)

    def _open_members(
        self,
        record: Input,
        members: Iterator[packing.Member],
        depth: int,
        zip_file: IO[bytes] | None = None,
    ) -> Iterator[Source]:
        listed = len(self.inputs)
        try:
            for name, open_member in members:
                if self._budget.expands_too_far(record):
                    break
                member = Input(f"{record.file}!{name}")
                self.inputs.append(member)
                try:
                    file = open_member()
                except Exception as error:  # encrypted, or packed by an unknown method
                    self._budget.fail(member, error)
                    continue
                chunks = self._budget.expand(file, member)
                if zip_file:  # a zip is read by seeking, which bypasses the file's own count
                    self._budget.total, chunks = None, self._budget.counted(chunks)
                yield from self._unpack(member, chunks, named=False, depth=depth + 1)
        except Exception as error:  # each format has its own errors for damaged data
            self._budget.fail(record, error, "cut")
        if len(self.inputs) == listed:
            self._budget.skip(record, "no-files")

    def _buffer(self, record: Input, chunks: Chunks) -> IO[bytes] | None:
        """A zip's directory is at its end, so one that arrives as a stream is held in memory."""
        whole = io.BytesIO()
        for chunk in chunks:
            whole.write(chunk)
            if whole.tell() > MOST_BUFFERED_ZIP_MB << 20:
                self._budget.skip(record, "zip-too-large", unread=True, n=MOST_BUFFERED_ZIP_MB)
                return None
        return whole

    def _open_text(
        self, record: Input, head: bytes, chunks: Chunks, named: bool, unpacked: bool
    ) -> Iterator[Source]:
        if is_not_utf16(head, self._encoding):
            self._budget.skip(record, "not-utf16", unread=True)
            return
        kind = packing.unopenable_kind(head, "" if unpacked else record.file)
        head, chunks = peek(as_utf8(head, chunks, self._encoding), HEAD_BYTES)
        if kind and re.match(_NO_DOWNLOAD, head):
            self._budget.skip(record, "not-an-archive", unread=True, kind=kind)
        elif len(head) < HEAD_BYTES and not head.decode("utf-8-sig", "replace").strip("\0 \t\r\n"):
            self._budget.skip(record, "empty")
        elif kind and is_binary(head):
            self._budget.skip(record, "unopenable", unread=True, kind=kind)
        elif is_binary(head):
            meant_as_log = named or bool(re.search(_LOG_NAME, record.file))
            self._budget.skip(
                record, "binary-named" if meant_as_log else "binary", unread=meant_as_log
            )
        elif is_event_list(head):
            self._budget.skip(record, "event-list", unread=named)
        elif is_digest(head):
            yield from self._open_digest(record, chunks)
        else:
            yield Source(record.file, _measured(chunks, record), named)

    def _open_digest(self, record: Input, chunks: Chunks) -> Iterator[Source]:
        try:
            for member, stored in read_digest(as_file(chunks)):
                member.file = f"{record.file}!{member.file}"
                self.inputs.append(member)
                if stored:
                    yield Source(member.file, iter(()), stored.named, stored)
        except NewerDigest as error:
            self._budget.skip(record, "newer-digest", unread=True, version=error)
        except (
            ValueError,
            LookupError,
            TypeError,
            EOFError,
            OverflowError,
            RecursionError,
        ) as error:
            self._budget.fail(record, error, "cut")


def is_plain_text(head: bytes, encoding: str) -> bool:
    """Whether the stream is text, and not an archive, a digest or a binary file."""
    if packing.decompressor(head) or packing.is_tar(head) or packing.is_zip(head):
        return False
    text = b"".join(as_utf8(head, iter([head]), encoding))
    return not (is_binary(text) or is_digest(text) or is_event_list(text))


def stream_name(stream: IO[bytes]) -> str:
    name = getattr(stream, "name", None)
    return name if isinstance(name, str) else "-"


def _plan(
    target: Target, seen: set[tuple[int, int]]
) -> Iterator[tuple[Entry, bool, IO[bytes] | None]]:
    """What a target stands for: (entry, whether the user named it, the stream if it is open)."""
    if not isinstance(target, str | os.PathLike):
        yield Entry(stream_name(target)), True, target
        return
    path = os.fspath(target)
    if path != "-" and os.path.isdir(path):
        entries = list_folder(path, seen)
        first = next(entries, Entry(path, passed_over="no-files"))
        yield from ((entry, False, None) for entry in chain([first], entries))
    else:
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        yield Entry(path, size), True, None


def _measured(chunks: Chunks, record: Input) -> Chunks:
    for chunk in chunks:
        record.bytes += len(chunk)
        yield chunk
