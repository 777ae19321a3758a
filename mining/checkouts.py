"""Read a folder of checkouts, each at OWNER/NAME, or OWNER/NAME@TAG for an older release."""

import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from mining.cpp import prints_in_cpp
from mining.prints import FEWEST_WORDS, Print
from mining.python import prints_in_python

_NOT_SHIPPED = (
    r"(?i)(?:^|[/_])(?:tests?|ut|st|llt|examples?|samples?|demos?|stubs?|docs?|benchmarks?"
    r"|third_?party|3rdparty|extern|experimental|scripts|cmake|ci|\.\w+)[/_.]"
)
_CPP = (".c", ".cc", ".cpp", ".h", ".hpp")


def mine(folder: Path) -> dict[str, list[Print]]:
    """The statements that share their words, by key; those of the newest source first."""
    checkouts = sorted(folder.glob("*/*/"), key=lambda path: ("@" in path.name, path))
    found: dict[str, list[Print]] = {}
    with ProcessPoolExecutor() as pool:
        for prints in pool.map(_prints_in, checkouts):
            for key, one in prints:
                same = found.setdefault(key, [])
                if not same or "@" not in one.repository or same[0].repository == one.repository:
                    same.append(one)
    return found


def _prints_in(checkout: Path) -> list[tuple[str, Print]]:
    repository = f"{checkout.parent.name}/{checkout.name}"
    prints = []
    for path in sorted(checkout.rglob("*")):
        file = path.relative_to(checkout).as_posix()
        if path.suffix in (*_CPP, ".py") and path.is_file() and not re.search(_NOT_SHIPPED, file):
            read = prints_in_cpp if path.suffix in _CPP else prints_in_python
            for one in read(path.read_text("utf-8", "replace")):
                sizes = list(map(len, one.runs))
                if sum(sizes) >= FEWEST_WORDS and max(sizes) > 1:
                    prints.append((one.key, one._replace(file=file, repository=repository)))
    return prints
