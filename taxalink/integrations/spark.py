"""Annotating a Spark DataFrame."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from pyspark import SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from taxalink.corpus import Document
from taxalink.corpus.parquet import SCHEMA, record_batches
from taxalink.corpus.rows import rows_of
from taxalink.corpus.submission import entries_of
from taxalink.errors import TaxalinkError
from taxalink.pipeline import Pipeline, load


def annotate(
    notes: DataFrame,
    *,
    text_column: str = "text",
    id_column: str = "id",
    model: Path | str | None = None,
    kb: Path | str | None = None,
    lfs: Path | str | None = None,
) -> DataFrame:
    """A row for each mention, in the columns of `taxalink annotate -o FILE.parquet`.

    Each path is one that every worker has, or the name of a file or archive shipped by Spark.
    """
    if missing := [name for name in (id_column, text_column) if name not in notes.columns]:
        raise TaxalinkError(
            f"the DataFrame has no column {missing[0]!r}. Give text_column and id_column from: "
            f"{', '.join(notes.columns)}."
        )
    quoted = ("`" + name.replace("`", "``") + "`" for name in (id_column, text_column))
    pairs = notes.select(*(notes[name].cast("string") for name in quoted)).toDF("id", "text")
    paths = tuple(None if path is None else str(path) for path in (model, kb, lfs))
    return pairs.mapInArrow(partial(_mentions, uuid4().hex, paths), from_arrow_schema(SCHEMA))


def _mentions(call: str, paths: tuple[str | None, ...], batches: Iterable[Any]) -> Iterator[Any]:
    pipeline = _pipeline(call, paths)
    documents = (
        Document(row["id"], "", tuple(pipeline.annotate(row["text"] or "", row["id"] or "")))
        for batch in batches
        for row in batch.to_pylist()
    )
    return record_batches(rows_of(entries_of(documents), pipeline.kb.describe))


@lru_cache(1)
def _pipeline(call: str, paths: tuple[str | None, ...]) -> Pipeline:
    """Once for each worker process and call: a later call may mean other files by these paths."""
    model, kb, lfs = (
        path if not path or Path(path).exists() else SparkFiles.get(path) for path in paths
    )
    return load(model, kb, lfs)
