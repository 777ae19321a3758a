"""Cut a stream into blocks of whole lines."""

import codecs
from collections.abc import Iterator

BLOCK_BYTES = 1 << 19
LONGEST_BLOCK_BYTES = 1 << 22


def cut_blocks(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Blocks in which each line *follows* its newline, so a line's start is a literal to count.

    A block that opens with anything else continues a line too long for one block.
    """
    parts: list[bytes | memoryview] = [b"\n"]
    size = 0
    for index, chunk in enumerate(chunks):
        if index == 0:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        size += len(chunk)
        cut = chunk.rfind(b"\n") if size >= BLOCK_BYTES else -1
        if cut < 0 and size >= LONGEST_BLOCK_BYTES:
            cut = chunk.rfind(b"\r") + 1 or len(chunk)
        if cut < 0:
            parts.append(chunk)
            continue
        yield b"".join([*parts, memoryview(chunk)[:cut]])
        parts, size = [chunk[cut:]], len(chunk) - cut
    if rest := b"".join(parts).removesuffix(b"\n"):
        yield rest
