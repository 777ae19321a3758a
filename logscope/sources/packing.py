"""Recognise compression and archives by their first bytes, and open them as streams.

Each format's module is imported on first use, as most inputs need none.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import IO, Any

_DECOMPRESSORS = {
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\x00": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
} | {b"BZh%d" % level: "bz2" for level in range(1, 10)}

Member = tuple[str, Callable[[], Any]]


def decompressor(head: bytes) -> Callable[[IO[bytes]], IO[bytes]] | None:
    for magic, module in _DECOMPRESSORS.items():
        if head.startswith(magic):
            return lambda file: import_module(module).open(file, "rb")
    return None


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def tar_members(file: IO[bytes]) -> Iterator[Member]:
    import tarfile

    class StrictHeader(tarfile.TarInfo):
        @classmethod
        def frombuf(cls, buf: Any, encoding: str, errors: str) -> Any:
            # tarfile takes a cut between two members for the end of the archive.
            if len(buf) < tarfile.BLOCKSIZE:
                raise EOFError("unexpected end of data")
            return super().frombuf(buf, encoding, errors)

    with tarfile.open(fileobj=file, mode="r|", tarinfo=StrictHeader) as archive:
        for member in archive:
            if member.isfile():
                yield member.name, partial(archive.extractfile, member)
    # A compressor checks its checksum only when read to the end.
    while file.read(1 << 16):
        pass


def zip_members(file: IO[bytes]) -> Iterator[Member]:
    import zipfile

    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename, partial(archive.open, member)
