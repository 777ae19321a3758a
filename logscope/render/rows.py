"""Events as a table, JSON Lines or CSV, written as they come."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator

from logscope.render.json_report import json_line
from logscope.render.layout import printable
from logscope.render.spreadsheet import safe_cell
from logscope.tables.events import Row


def as_json_lines(objects: Iterable[object]) -> Iterator[str]:
    return map(json_line, objects)


def _table(rows: Iterable[Row]) -> Iterator[str]:
    """Under each file's name, as ripgrep lists them."""
    file = None
    for row in rows:
        if row.file != file:
            yield ("" if file is None else "\n") + f"== {printable(row.file)}\n"
            file = row.file
        yield f"{row.line:>7}  {_cells(row)}\n"


def merged_table(rows: Iterable[Row]) -> Iterator[str]:
    """Each row ends with its file and line, which go last since paths are long."""
    return (f"{_cells(row)}  ({printable(row.file)}:{row.line})\n" for row in rows)


def _cells(row: Row) -> str:
    time, rank = row.time[:23].replace("T", " "), "-" if row.rank is None else f"r{row.rank}"
    cells = f"{time or '-':23}  {row.level:7}  {row.module or '-':9} {row.pid or '-':>7} {rank:>5}"
    return f"{cells}  {printable(f'{row.code} {row.message}'.lstrip())}"


def _csv(rows: Iterable[Row]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    yield ",".join(Row._fields) + "\n"
    for row in rows:
        writer.writerow(safe_cell(cell) if isinstance(cell, str) else cell for cell in row)
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


WRITERS: dict[str, Callable[[Iterable[Row]], Iterator[str]]] = {
    "table": _table,
    "jsonl": lambda rows: as_json_lines(row._asdict() for row in rows),
    "csv": _csv,
}
