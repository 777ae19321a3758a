"""Turn a byte stream into UTF-8, and tell text from binary."""

from collections.abc import Callable

import webencodings

from logscope.errors import UsageError
from logscope.messages import Language, say
from logscope.sources.chunks import Chunks

COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"

_CONTROL_BYTES = bytes(set(range(32)) - set(b"\a\b\t\n\v\f\r\x1b"))
_MOST_CONTROL_SHARE = 0.02


def check_encoding(label: str, language: Language) -> None:
    if webencodings.lookup(label) is None:
        raise UsageError(say("bad-encoding", language, name=label))


def is_utf8(head: bytes, fallback: str) -> bool:
    return bool(webencodings.decode(head[:3], fallback)[1].name == "utf-8")


def as_utf8(head: bytes, chunks: Chunks, fallback: str) -> Chunks:
    """A BOM decides, else `fallback`. UTF-8 passes untouched: only its hits get decoded."""
    if is_utf8(head, fallback):
        return chunks
    texts, _ = webencodings.iter_decode(chunks, fallback)
    return (text.encode() for text in texts)


def utf8_decoder(fallback: str) -> Callable[[bytes], bytes]:
    """Like `as_utf8`, for a stream that arrives in parts."""
    decoder = webencodings.IncrementalDecoder(fallback)
    passes: bool | None = None

    def decode(chunk: bytes) -> bytes:
        nonlocal passes
        passes = is_utf8(chunk, fallback) if passes is None else passes
        if passes:
            return chunk
        text: str = decoder.decode(chunk)
        return text.encode()

    return decode


def valid_text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no other text can hold."""
    return text.encode(errors="replace").decode()


def is_not_utf16(head: bytes, fallback: str) -> bool:
    """Any bytes decode as UTF-16, but each line end in it holds a NUL."""
    asked = webencodings.decode(head[:3], fallback)[1].name.startswith("utf-16")
    return asked and b"\n" in head and b"\0" not in head


def is_binary(head: bytes) -> bool:
    # A crash or a log rotation leaves a hole of NULs in an otherwise good log.
    sample = head.strip(b"\0").replace(b"\0" * 16, b"")
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    return controls > 16 + _MOST_CONTROL_SHARE * len(sample) or controls * 4 > len(sample)
