"""Mentions as Parquet, and as Arrow's tables."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow
from more_itertools import chunked
from pyarrow import parquet

from taxalink.formats.table import Row, Table, typed_rows
from taxalink.support.errors import TaxalinkError

_TYPES = {
    str: pyarrow.string(),
    int: pyarrow.int64(),
    float: pyarrow.float64(),
    bool: pyarrow.bool_(),
}
_TIMES = {date: pyarrow.date32(), datetime: pyarrow.timestamp("us")}
_ROWS_A_GROUP = 20_000

Rows = Iterable[tuple[object, ...]]
Columns = Mapping[str, type]


def arrow_schema(columns: Columns) -> Any:
    return pyarrow.schema({name: (_TYPES | _TIMES)[kind] for name, kind in columns.items()})


def arrow_table(rows: Rows, columns: Columns) -> Any:
    schema = arrow_schema(columns)
    return pyarrow.Table.from_batches(_batches(rows, schema), schema)


def write_parquet(rows: Rows, columns: Columns, path: Path) -> None:
    schema = arrow_schema(columns)
    with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        for batch in _batches(rows, schema):
            writer.write_batch(batch)


def read_parquet(path: Path) -> Table:
    """Read a Parquet file, or a folder of them as Spark writes it."""
    with reading_parquet(path):
        table = parquet.read_table(path, partitioning=_partitions(path))
    return Table.of(path, _headings(table.schema), _cells(table))


def open_parquet(path: Path) -> tuple[Table, Iterator[Row]]:
    """Return a file's table without its rows, and the rows as a stream."""
    with reading_parquet(path):
        headings = _headings(parquet.read_schema(path))

    def cells() -> Iterator[tuple[object, ...]]:
        with reading_parquet(path), parquet.ParquetFile(path, pre_buffer=False) as file:
            for batch in file.iter_batches(1000, use_threads=False):
                yield from _cells(batch)

    return Table.of(path, headings, ()), typed_rows(path, headings, cells())


@contextmanager
def reading_parquet(path: object) -> Iterator[None]:
    """Turn pyarrow's errors in the block into a message that names the file."""
    try:
        yield
    except PermissionError:
        raise
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
        raise TaxalinkError(
            f"{path}: not a Parquet file, or a damaged one. Copy it again."
        ) from None


def _headings(schema: Any) -> dict[str, type]:
    kinds = {arrow: kind for kind, arrow in _TYPES.items()}
    return {column.name: kinds.get(column.type, str) for column in schema}


def _cells(table: Any) -> Rows:
    return zip(*table.to_pydict().values(), strict=True)


def _partitions(path: Path) -> Any:
    """Return a folder's partitioning as text, or pyarrow would read "ward=007" as the number 7."""
    from pyarrow import dataset

    first = next(path.rglob("*.parquet"), path) if path.is_dir() else path
    names = [part.partition("=")[0] for part in first.relative_to(path).parts[:-1] if "=" in part]
    schema = pyarrow.schema(dict.fromkeys(names, pyarrow.string()))
    return dataset.partitioning(schema, flavor="hive") if names else None


def _batches(rows: Rows, schema: Any) -> Iterator[Any]:
    for group in chunked(rows, _ROWS_A_GROUP):
        yield pyarrow.record_batch(list(zip(*group, strict=True)), schema=schema)
