"""Annotating a Spark DataFrame."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import pyarrow
from pyspark import SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from taxalink.core import Document, Label
from taxalink.core.labels import chosen_labels
from taxalink.errors import TaxalinkError
from taxalink.formats.inputs import kept_names
from taxalink.formats.parquet import arrow_schema, arrow_table
from taxalink.formats.record import RecordLayout, entries_of
from taxalink.pipeline import Pipeline, load


def annotate(
    notes: DataFrame,
    *,
    text_column: str = "text",
    id_column: str = "id",
    model: Path | str | None = None,
    kb: Path | str | None = None,
    lfs: Path | str | None = None,
    language: str | None = None,
    labels: Iterable[str] | str | None = None,
    keep: Iterable[str] | str = (),
) -> DataFrame:
    """A row for each mention, in the columns of `taxalink annotate -o FILE.parquet`.

    Each path is one that every worker has, or the name of a file or archive shipped by Spark.
    The columns to `keep` come last, with their types.
    """
    kept = kept_names(keep)
    if missing := [name for name in (id_column, text_column, *kept) if name not in notes.columns]:
        raise TaxalinkError(
            f"the DataFrame has no column {missing[0]!r}. Give text_column, id_column and keep "
            f"from: {', '.join(notes.columns)}."
        )
    paths = tuple(None if path is None else str(path) for path in (model, kb, lfs))
    setup = _Setup(uuid4().hex, paths, language, chosen_labels(labels))
    layout = _own_columns(notes, setup) if lfs else RecordLayout()
    ids, texts, *others = (
        notes["`" + name.replace("`", "``") + "`"] for name in (id_column, text_column, *kept)
    )
    names = ["id", "text", *(f"kept{number}" for number in range(len(kept)))]
    read = notes.select(ids.cast("string"), texts.cast("string"), *others).toDF(*names)
    schema = from_arrow_schema(arrow_schema(layout))
    for name, heading in layout.keeping(kept).kept.items():
        schema.add(heading, notes.schema[name].dataType)
    return read.mapInArrow(partial(_mentions, setup, schema.names), schema)


class _Setup(NamedTuple):
    call: str
    """It differs for each call, since a later one may mean other files by the same paths."""
    paths: tuple[str | None, ...]
    language: str | None
    labels: frozenset[Label] | None


def _own_columns(notes: DataFrame, setup: _Setup) -> RecordLayout:
    """With the attributes that `lfs` declares. The driver may lack it, so a worker says."""

    def ask(batches: Iterable[Any]) -> Iterator[Any]:
        list(batches)  # Spark keeps a worker, and so its pipeline, only if it read all its input
        columns = _pipeline(setup).layout.columns
        yield pyarrow.record_batch(
            {"name": list(columns), "kind": [k.__name__ for k in columns.values()]}
        )

    rows = (
        notes.sparkSession.range(0, 1, 1, 1).mapInArrow(ask, "name string, kind string").collect()
    )
    kinds = {kind.__name__: kind for kind in (str, int, float, bool)}
    return RecordLayout.of_columns({name: kinds[kind] for name, kind in rows})


def _mentions(setup: _Setup, headings: list[str], batches: Iterable[Any]) -> Iterator[Any]:
    pipeline = _pipeline(setup)
    layout = pipeline.layout
    for batch in batches:
        documents = [
            replace(pipeline.annotated(Document(name or "", text or "")), name=name)
            for name, text in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), strict=True)
        ]
        table = arrow_table(layout.rows(entries_of(documents), pipeline.kb.describe), layout)
        if rows := [row for row, note in enumerate(documents) for _ in note.mentions]:
            for heading, column in zip(
                headings[len(layout.columns) :], batch.columns[2:], strict=True
            ):
                table = table.append_column(heading, column.take(rows))
            yield from table.to_batches()


@lru_cache(1)
def _pipeline(setup: _Setup) -> Pipeline:
    """Once for each worker process and call."""
    model, kb, lfs = (
        path if not path or Path(path).exists() else SparkFiles.get(path) for path in setup.paths
    )
    return load(model, kb, lfs, language=setup.language, labels=setup.labels)
