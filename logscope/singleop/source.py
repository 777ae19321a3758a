"""Read a description's file into text."""

import codecs
import re
import sys
from typing import NamedTuple

import webencodings

from logscope.errors import UsageError
from logscope.messages import Language, say
from logscope.singleop.faults import Edit, Fault, fault
from logscope.sources.text import check_encoding, is_binary

LARGEST_MB = 16


class UnreadableError(UsageError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


class Source(NamedTuple):
    path: str
    size: int
    text: str
    faults: list[Fault]  # of its encoding, which saving the text as UTF-8 mends


def read_source(path: str, language: Language, encoding: str = "utf-8") -> Source:
    check_encoding(encoding, language)
    data = _read(path, language)
    text, used = webencodings.decode(data, encoding)
    if is_binary(text[:4096].encode()):
        raise UnreadableError(path, say("singleop.binary", language))
    if tool := _other_tool(text):
        raise UnreadableError(path, say("singleop.other-tool", language, tool=tool))
    resave = [Edit((0, 0), "")]
    faults = []
    if data.startswith(codecs.BOM_UTF8):
        faults.append(fault("bom", (0, 0), resave))
    elif used.name != "utf-8" and text.encode() != data:
        faults.append(fault("encoding", (0, 0), resave, encoding=used.name.upper()))
    elif "\ufffd" in text and text.encode() != data:
        at = text.index("\ufffd")
        faults.append(fault("bytes-not-utf8", (at, at + 1)))
    return Source(path, len(data), text, faults)


def _other_tool(text: str) -> str | None:
    """msopst and msopgen read arrays of ops too, in which a tensor lists its types."""
    if '"case_name"' in text:
        return "msopst"
    lists_types = re.search(r'"type"\s*:\s*\[', text) and '"shape"' not in text
    return "msopgen" if lists_types or ('"param_type"' in text and '"shape"' not in text) else None


def _read(path: str, language: Language) -> bytes:
    most = LARGEST_MB << 20
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(most + 1)
    except FileNotFoundError as error:
        raise UnreadableError(path, say("missing", language)) from error
    except OSError as error:
        raise UnreadableError(path, say("unreadable", language, reason=error.strerror)) from error
    if len(data) > most:
        raise UnreadableError(path, say("singleop.too-large", language, n=LARGEST_MB))
    if not data.strip():
        raise UnreadableError(path, say("empty", language))
    return data
