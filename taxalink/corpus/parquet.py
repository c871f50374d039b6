"""Mentions as Parquet."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet

from taxalink.corpus.rows import COLUMNS

_TYPES = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
SCHEMA = pyarrow.schema({name: _TYPES[kind] for name, kind in COLUMNS.items()})
_ROWS_A_GROUP = 20_000


def record_batches(rows: Iterable[tuple[object, ...]]) -> Iterator[Any]:
    stream = iter(rows)
    while group := list(islice(stream, _ROWS_A_GROUP)):
        yield pyarrow.record_batch(list(zip(*group, strict=True)), schema=SCHEMA)


def write_parquet(rows: Iterable[tuple[object, ...]], path: Path) -> None:
    with path.open("wb") as file, parquet.ParquetWriter(file, SCHEMA) as writer:
        for batch in record_batches(rows):
            writer.write_batch(batch)
