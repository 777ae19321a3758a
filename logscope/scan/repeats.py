"""Count the repeats in a flood of ERROR records instead of parsing each."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from io import BytesIO
from itertools import groupby

import stringzilla

SMALLEST_FLOOD = 256
PARSED_REPEATS = 8

Hit = tuple[int, int, int, int]  # line number within the block, start, end, lines it stands for

_ERROR = b"\n[ERROR] "
_HEX_NUMBER = rb"0x[0-9a-fA-F]+"
DIGITS = b"0123456789"
_LEAD_BYTES = 12
_SAMPLE_BYTES = 1 << 15
_MODULE_AND_PID = rb"\n[^,\n]*"
RETURN_CODE = rb"(?i:ret|result|code|errno|status|error)(?: is)?\W{1,4}([1-5]\d{5})\b"


def thin(data: bytes, hits: list[Hit]) -> Iterator[Hit]:
    """Keep the first few of each process's records that differ only in numbers; count the rest."""
    for is_error, group in groupby(hits, lambda hit: data.startswith(_ERROR, hit[1] - 1)):
        run = list(group)
        if is_error and len(run) >= SMALLEST_FLOOD:
            flood = b"".join([data[start - 1 : end] for _, start, end, _ in run])
            run = [(*run[index][:3], repeats) for index, repeats in _kept(flood)]
        yield from run


def is_flood(data: bytes, lines: int) -> bool:
    """Whether a block has nothing but errors, and so needs no search for them."""
    is_large = lines >= SMALLEST_FLOOD and data.startswith(_ERROR)
    return is_large and stringzilla.count(data, _ERROR) == lines


def is_varied(flood: bytes) -> bool:
    """Whether a flood's lines differ in wording, so that counting repeats would save nothing."""
    sample = _wordings(flood[:_SAMPLE_BYTES])
    return len(set(sample)) > 0.9 * len(sample)


def thinned_flood(data: bytes, parsed: int) -> list[Hit]:
    kept = _kept(data, parsed)
    hits, end = [], 0
    for index, text in enumerate(data.split(b"\n", kept[-1][0] + 2)[1 : kept[-1][0] + 2]):
        start, end = end + 1, end + 1 + len(text)
        hits.append((index + 1, start, end))
    return [(*hits[index], repeats) for index, repeats in kept]


def _wordings(flood: bytes) -> list[bytes]:
    words = re.sub(_HEX_NUMBER, b"", flood).translate(None, DIGITS)
    return BytesIO(words + b"\n").readlines()[1:]  # `split` takes twice as long on long lines


def _is_constant(code: re.Match[bytes], flood: bytes, lines: int) -> bool:
    """Whether the text before this return code is always followed by the same code."""
    lead = code.string[max(code.start(1) - _LEAD_BYTES, 0) : code.start(1)]
    return bool(stringzilla.count(flood, lead) == stringzilla.count(flood, lead + code[1]) >= lines)


def _kept(flood: bytes, parsed: int = PARSED_REPEATS) -> list[tuple[int, int]]:
    """Which lines to parse, and how many each stands for."""
    wordings = _wordings(flood)
    writer = flood[: flood.find(b",") + 1]
    alone = stringzilla.count(flood, writer) == len(wordings)
    kinds: Sequence[Hashable] = (
        wordings if alone else list(zip(re.findall(_MODULE_AND_PID, flood), wordings, strict=True))
    )
    totals, remaining = Counter(kinds), len(kinds)
    return_code = re.compile(RETURN_CODE)
    coded: dict[Hashable, bool] = {}
    taken: dict[Hashable, list[list[int]]] = {}
    for index, (kind, line) in enumerate(zip(kinds, BytesIO(flood[1:]), strict=True)):
        # A return code is the one number that makes a line another error.
        code = coded.get(kind, True) and return_code.search(line)
        if kind not in coded:
            coded[kind] = bool(code and not _is_constant(code, flood, totals[kind]))
        same = taken.setdefault((kind, code and code[1]) if coded[kind] else kind, [])
        if len(same) < parsed:
            last = len(same) == parsed - 1 and not coded[kind]
            same.append([index, totals[kind] - len(same) if last else 1])
            remaining -= same[-1][1]
        elif coded[kind]:
            same[-1][1] += 1
            remaining -= 1
        if not remaining:
            break
    return sorted((index, repeats) for same in taken.values() for index, repeats in same)
