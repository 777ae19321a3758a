"""Give events their files' ranks and clocks, and put those of many files in time order."""

import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

from logscope.diagnosis import Diagnosis
from logscope.knowledge import Library
from logscope.messages import Language, say
from logscope.parse.stamps import first_dated
from logscope.pipeline import Pipeline, Targets, flatten
from logscope.ranks.members import Origin
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.sources import Source
from logscope.sources.chunks import peek
from logscope.tables.events import Row

HEAD_BYTES = 4096  # in which a log's year is sought


def read_origins(
    targets: Targets, library: Library, language: Language, encoding: str
) -> dict[str, Origin]:
    """Read each file's origin from its start.

    Pipes are left out, since they cannot be read twice.
    """
    paths = [one for one in flatten(targets) if isinstance(one, str | os.PathLike) and one != "-"]
    paths = [path for path in paths if os.path.isdir(path) or os.path.isfile(path)]
    if targets and not paths:
        return {}
    near = 0.0

    def start_of(source: Source) -> Source:
        nonlocal near
        head, chunks = peek(islice(source.chunks, 1), HEAD_BYTES)
        near = near or first_dated([head.decode(errors="replace")])
        return source._replace(chunks=chunks)

    pipeline = Pipeline(paths, language, encoding, None)
    pipeline.tap = start_of
    origins = Diagnosis(pipeline.read(Reading(library)), language, Choice(all_runs=True)).origins()
    return {file: origin._replace(near=near) for file, origin in origins.items()}


def moved_clocks(origins: Iterable[Origin], language: Language) -> str:
    """Which hosts' times are corrected, and by how much; empty if none are."""
    skews = {one.host or f"rank {one.rank}": one.skew for one in origins if one.skew}
    shifts = (f"{host} {-skew:+.0f} s" for host, skew in sorted(skews.items()))
    listed = say("comma", language).join(shifts)
    return listed and say("tables.moved", language, shifts=listed)


def by_time(rows: Iterable[Row]) -> Iterator[Row]:
    """Sort rows by time, untimed ones last. SQLite sorts on disk, so memory stays flat."""
    import sqlite3

    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE rows (time, row)")
        timed = ((row.time or "~", pickle.dumps(tuple(row))) for row in rows)
        store.executemany("INSERT INTO rows VALUES (?, ?)", timed)
        for (row,) in store.execute("SELECT row FROM rows ORDER BY time, rowid"):
            yield Row(*pickle.loads(row))
