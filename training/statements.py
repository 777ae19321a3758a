"""corpus/statements.tsv: model-made labels of mined statements, with their words only as hashes."""

from base64 import b64decode, b64encode
from struct import iter_unpack, pack
from typing import NamedTuple

from training.corpus import CORPUS

_FILE = CORPUS / "statements.tsv"


class LabelledStatement(NamedTuple):
    key: str
    role: str
    category: str
    buckets: list[int]  # the classifier's


def read_statements() -> list[LabelledStatement]:
    rows = (row.split("\t") for row in _FILE.read_text("ascii").splitlines()[1:])
    return [
        LabelledStatement(key, role, category, [n for (n,) in iter_unpack("<H", b64decode(packed))])
        for key, role, category, packed in rows
    ]


def write_statements(statements: list[LabelledStatement]) -> None:
    rows: list[tuple[str, ...]] = [LabelledStatement._fields]
    for *label, buckets in sorted(statements):
        rows.append((*label, b64encode(pack(f"<{len(buckets)}H", *buckets)).decode()))
    _FILE.write_text("".join("\t".join(row) + "\n" for row in rows), "ascii")
