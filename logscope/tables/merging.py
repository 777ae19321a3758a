"""Give events their files' ranks, and put those of many files in time order."""

import os
import pickle
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from datetime import datetime
from itertools import islice
from math import inf

from logscope.diagnosis import Diagnosis
from logscope.knowledge import Library
from logscope.messages import Language
from logscope.pipeline import Pipeline, Targets, flatten
from logscope.ranks.members import Origin
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.tables.events import Row


def read_origins(
    targets: Targets, library: Library, language: Language, encoding: str
) -> dict[str, Origin]:
    """From the start of each file, where a process says who it is. A pipe cannot be read twice."""
    paths = [one for one in flatten(targets) if isinstance(one, str | os.PathLike) and one != "-"]
    paths = [path for path in paths if os.path.isdir(path) or os.path.isfile(path)]
    if targets and not paths:
        return {}
    pipeline = Pipeline(paths, language, encoding, None)
    pipeline.tap = lambda source: source._replace(chunks=islice(source.chunks, 1))
    return Diagnosis(pipeline.read(Reading(library)), language, Choice(all_runs=True)).origins()


def by_time(rows: Iterable[Row], origins: Mapping[str, Origin]) -> Iterator[Row]:
    """On the job's common clock. SQLite sorts on disk, so memory stays flat."""
    import sqlite3

    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE rows (time, row)")
        store.executemany("INSERT INTO rows VALUES (?, ?)", _timed(rows, origins))
        for (row,) in store.execute("SELECT row FROM rows ORDER BY time, rowid"):
            yield Row(*pickle.loads(row))


def _timed(rows: Iterable[Row], origins: Mapping[str, Origin]) -> Iterator[tuple[float, bytes]]:
    """A line with no time follows the one above it; files with none come last."""
    file, time = "", inf
    for row in rows:
        if row.file != file:
            file, time = row.file, inf
        if own := row.time and (datetime.fromisoformat(row.time) - datetime.min).total_seconds():
            time = own - origins.get(file, Origin()).skew
        yield time, pickle.dumps(tuple(row))
