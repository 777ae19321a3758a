"""A file becomes a ModelProto, or a reason why not. External weights are never opened."""

import os

import onnx
from google.protobuf.message import DecodeError

from logscope.messages import Language, say

LARGEST_FILE = 2**31 - 1  # protobuf's limit, and so ATC's

# How the files that get mistaken for models begin.
_LOOKALIKES = {
    b"version https://git-lfs": "model.is-lfs-pointer",
    b"PK\x03\x04": "model.is-zip",
    b"\x1f\x8b": "model.is-gzip",
    b"IMOD": "model.is-om",
}


class UnreadableModel(Exception):
    """The message says why, in the user's language."""


class WrongSize(UnreadableModel):
    def __init__(self, size: int, language: Language) -> None:
        super().__init__(say("model.too-large" if size else "empty", language))
        self.size = size


def read_model(path: str, language: Language) -> tuple[onnx.ModelProto, int]:
    """The model, and the size of its file."""
    data = _read(path, language)
    for start, phrase in _LOOKALIKES.items():
        if data.startswith(start):
            raise UnreadableModel(say(phrase, language))
    try:
        proto = onnx.ModelProto.FromString(data)
    except DecodeError as error:
        raise UnreadableModel(say("model.not-onnx", language)) from error
    if not proto.ir_version and not proto.graph.node:  # other bytes can pass for unknown fields
        raise UnreadableModel(say("model.not-onnx", language))
    return proto, len(data)


def _read(path: str, language: Language) -> bytes:
    try:
        size = os.stat(path).st_size
        if not os.path.isfile(path):
            raise UnreadableModel(say("special", language))
        if not 0 < size <= LARGEST_FILE:
            raise WrongSize(size, language)
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError as error:
        raise UnreadableModel(say("missing", language)) from error
    except OSError as error:
        raise UnreadableModel(say("unreadable", language, reason=error.strerror)) from error
