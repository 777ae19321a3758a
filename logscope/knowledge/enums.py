"""The names behind the bare enum values in CANN's messages."""

import re
from collections.abc import Iterator

from logscope.tensors.dtypes import ACL_DTYPES
from logscope.tensors.formats import FORMAT_NAMES

_COPY_KINDS = dict(
    enumerate(("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE"))
)
_VALUE = (
    r"((?:(?<![A-Za-z])[dD]|D)(?i:(?:ata)?[ _]?type)|(?i:format|kind))"
    r"(?: is| of \w+)?[ =:(\[]{1,3}(\d{1,2})\b(?![.x])"
)
# These components number dtypes and formats differently from ACL.
_OTHER_NUMBERING = (
    r"(?i)onnx|tensorflow|\btf|caffe|hccl|hcom|dvpp|vdec|venc|vpc|jpeg|png|pixel|pic|image|aipp"
    r"|yuv|reduce|dump|prof|mindspore|mxbase|lite"
)


def enum_values(text: str) -> Iterator[tuple[str, str]]:
    """Each value as the line spells it, with its name."""
    lower = text.lower()
    if not ("type" in lower or "format" in lower or "kind" in lower):
        return
    for value in re.finditer(_VALUE, text):
        names = {"d": ACL_DTYPES, "f": FORMAT_NAMES, "k": _COPY_KINDS}[value[1][0].lower()]
        copying = names is not _COPY_KINDS or "cpy" in lower or "copy" in lower
        if copying and int(value[2]) in names and not re.search(_OTHER_NUMBERING, text):
            yield f"{value[1]} {value[2]}", names[int(value[2])]
