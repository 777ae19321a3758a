"""The spooled console, as the log that is diagnosed and quoted."""

import re
from typing import IO

import webencodings

from logscope.findings import Evidence
from logscope.running.spool import Spool
from logscope.sources.chunks import Chunks, as_file
from logscope.sources.text import COLOUR

CONSOLE = "<console>"

_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\x1b"))
_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_OPENING_BYTES = 1 << 16
_LAST_LINES, _LAST_BYTES = 3, 1 << 14


def as_console(chunks: Chunks) -> IO[bytes]:
    file = as_file(_as_text(chunks))
    vars(file.raw)["name"] = CONSOLE
    return file


def _as_text(chunks: Chunks) -> Chunks:
    """Binary data at the start must not get the errors after it skipped, or unpacked."""
    seen = 0
    for chunk in chunks:
        yield chunk.translate(_AS_SPACES) if seen < _OPENING_BYTES else chunk
        seen += len(chunk)


def last_lines(spool: Spool, encoding: str) -> list[Evidence]:
    """The console's last few lines, as they appeared on the screen."""
    first, lines = spool.last_lines(_LAST_BYTES)
    codec = webencodings.lookup(encoding) or webencodings.UTF8
    texts = (re.sub(COLOUR, "", webencodings.decode(line, codec)[0]).rstrip() for line in lines)
    shown = enumerate((text.rpartition("\r")[2] for text in texts), first)
    quoted = [Evidence(CONSOLE, number, text, (0, len(text))) for number, text in shown if text]
    return quoted[-_LAST_LINES:]
