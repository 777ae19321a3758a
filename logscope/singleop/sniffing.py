"""Tell a description from a model."""

import os

import webencodings


def is_description(path: str) -> bool:
    """Whether a file is JSON rather than a model: by its name, or else by how it starts."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix in (".json", ".onnx") or not os.path.isfile(path):  # a pipe can be read only once
        return suffix != ".onnx"
    try:
        with open(path, "rb") as file:
            head: str = webencodings.decode(file.read(4096), "utf-8")[0]
    except OSError:
        return True  # reading it as one gives the reason
    return head.lstrip().startswith(("[", "{", "//", "/*"))
