"""Recognise compression and archives by their first bytes, and open them as streams.

Each format's module is imported on first use, as most inputs need none.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import IO, Any

from logscope.sources.chunks import Chunks, as_file

_DECOMPRESSORS = {
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\x00": "lzma",
    b"\x5d\0\0\x80\0": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
} | {b"BZh%d" % level: "bz2" for level in range(1, 10)}
_UNOPENABLE = {
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a\x07": "rar",
    b"\x04\x22\x4d\x18": "lz4",
    b"\x02\x21\x4c\x18": "lz4",
    b"\x89LZO\0": "lzo",
    b"LZIP\x01": "lzip",
    b"\x1f\x9d": "compress",
    b"MSCF\0": "cab",
    b"PK\x07\x08": "split zip",
    b"\xff\x06\0\0sNaPpY": "snappy",
    b"0707010": "cpio",
    b"hsqs": "squashfs",
}
# A later volume, or a damaged archive, has only its name to show what it is.
_UNOPENABLE_NAMES = r"(?i)\.(?:7z|rar|zip|tar|t?gz|xz|bz2|zst|br|lz4|z\d\d)(?:\.\w{1,8})?$"
_MOST_PADDING = 1 << 16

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


def unopenable_kind(head: bytes, name: str) -> str:
    """The name of an archive's format, if it is one that we have no library for."""
    by_content = (kind for magic, kind in _UNOPENABLE.items() if head.startswith(magic))
    by_name = re.search(_UNOPENABLE_NAMES, name)
    return next(by_content, by_name[0][1:] if by_name else "")


def tar_members(chunks: Chunks) -> Iterator[Member]:
    import tarfile

    size = filled = end = 0  # of the stream, of it without its last zeros, and of its members

    def measured() -> Chunks:
        nonlocal size, filled
        for chunk in chunks:
            filled = size + length if (length := len(chunk.rstrip(b"\0"))) else filled
            size += len(chunk)
            yield chunk

    file = as_file(measured())
    with tarfile.open(fileobj=file, mode="r|") as archive:
        for member in archive:
            runs: Any = member.sparse or [(0, member.size)]
            end = member.offset_data + sum(length for _, length in runs) * member.isfile()
            if member.isfile():
                yield member.name, partial(archive.extractfile, member)
    # A compressor checks its checksum only when read to the end.
    while file.read(1 << 16):
        pass
    # tarfile takes a cut or a damaged header for the archive's end, which is a block of zeros.
    # Far more zeros than that are the unwritten part of a download.
    zeros = size - end - -end % tarfile.BLOCKSIZE
    if filled > end or not tarfile.BLOCKSIZE <= zeros <= _MOST_PADDING:
        raise EOFError("unexpected end of data")


def zip_members(file: IO[bytes]) -> Iterator[Member]:
    import zipfile

    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename, partial(archive.open, member)
