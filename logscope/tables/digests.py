"""Make a digest from what a reading looked at."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from logscope.diagnosis import Diagnosis
from logscope.findings import Input
from logscope.messages import Language
from logscope.privacy.secrets import mask, mask_continued, masked
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.sources.digest import Stored, digest_rows


def make_digest(
    reading: Reading, inputs: list[Input], language: Language
) -> Iterator[dict[str, Any]]:
    # Thousands of models may have been loaded, and they matter only if a call was refused.
    unneeded: tuple[str, ...] = ()
    if reading.op_log.used and not Diagnosis(reading, language, Choice(as_one=True)).replay[1]:
        unneeded = ("OpType: ", "OpMap::", "DebugString: ", "RegisterModel: ")

    def stored(file: str) -> Stored | None:
        if not (span := reading.spans.get(file)):
            return None
        kept = [
            (number, text, repeats)
            for number, (text, repeats) in sorted(reading.kept[file].items())
            if "[ERROR]" in text or not any(mark in text for mark in unneeded)
        ]
        texts = masked(mask_continued([text for _, text, _ in kept]))
        lines = [(number, text, n) for (number, _, n), text in zip(kept, texts, strict=True)]
        return Stored(file in reading.named, span.size, span.first, span.last, lines)

    return digest_rows((replace(one, file=mask(one.file)), stored(one.file)) for one in inputs)
