"""Put together the lines that a container runtime or GitLab split, before a half is misread."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_JOINED_BYTES = 1 << 22


class _Framing(NamedTuple):
    sign: bytes  # a cheap test, so that other logs skip the patterns
    opening: bytes  # how each line begins
    split: bytes  # from within a line's first part to the end of its last
    seam: bytes  # between two parts


_DOCKER_SEAM = rb'","stream":"std\w+","time":"[^"\n]*"\}\r?\n\{"log":"'
_CRI_START = rb"\n\S+ std(?:out|err) [FP] "
_GITLAB_SEAM = rb"\n\S+Z [0-9a-f]{2}[OE]\+"
_FRAMINGS = (
    _Framing(
        b'{"log"',
        rb'\n\{"log":"',
        rb'"(?<!\\n")%b(?:.*(?<!\\n)%b)*.*' % (_DOCKER_SEAM[1:], _DOCKER_SEAM),
        _DOCKER_SEAM,
    ),
    _Framing(b" std", _CRI_START, rb" std(?:out|err) P .*(?:\n\S+ std\w+ P .*)*\n.*", _CRI_START),
    _Framing(b"Z 0", rb"\n\S+Z [0-9a-f]{2}[OE][ +]", rb"(?:%b.*)+" % _GITLAB_SEAM, _GITLAB_SEAM),
)


def join_split_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Join each split line on its first part's line, and pad with empty lines to keep numbering."""
    if not (data := next(blocks, b"")):
        return
    if not (
        framing := next(
            (one for one in _FRAMINGS if one.sign in data[:64] and re.match(one.opening, data)),
            None,
        )
    ):
        yield data
        yield from blocks
        return
    for following in blocks:
        # The block's last line may go on in the next, so it is held back with its earlier parts.
        ending = (m.start() for m in re.finditer(framing.split, data) if m.end() == len(data))
        cut = max(data.rfind(b"\n", 0, next(ending, len(data))), 0)
        if len(data) - cut > _LONGEST_JOINED_BYTES:
            cut = len(data)
        if cut:
            yield _join(framing, data[:cut])
        data = data[cut:] + following
    yield _join(framing, data)


def _join(framing: _Framing, data: bytes) -> bytes:
    def joined(parts: re.Match[bytes]) -> bytes:
        line, seams = re.subn(framing.seam, b"", parts[0])
        return line + b"\n" * seams

    return re.sub(framing.split, joined, data)
