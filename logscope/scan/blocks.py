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
        cut = chunk.find(b"\n") if size >= BLOCK_BYTES else -1
        if cut < 0 and size + len(chunk) >= LONGEST_BLOCK_BYTES:
            cut = chunk.rfind(b"\r") + 1 or len(chunk)
        if cut >= 0:
            # A chunk that was cut at its lines' starts becomes a block without a copy.
            yield b"".join([*parts, memoryview(chunk)[:cut]] if cut else parts)
            parts, size = [], -cut
        parts.append(memoryview(chunk)[cut:] if cut > 0 else chunk)
        size += len(chunk)
    if rest := b"".join(parts).removesuffix(b"\n"):
        yield rest
