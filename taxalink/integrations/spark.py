"""Annotating a Spark DataFrame."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import uuid4

import pyarrow
from pyspark import SparkFiles
from pyspark.sql import Column, DataFrame, Window, functions
from pyspark.sql.pandas.types import from_arrow_schema

from taxalink.core import Document, Label
from taxalink.core.labels import chosen_labels
from taxalink.formats import omop
from taxalink.formats.concepts import Concepts
from taxalink.formats.inputs import kept_names
from taxalink.formats.note_tables import row_source
from taxalink.formats.parquet import arrow_schema, arrow_table
from taxalink.formats.record import RecordLayout, entries_of
from taxalink.pipeline.annotating import LabelNames, Pipeline, load
from taxalink.support.errors import TaxalinkError

_Path = Path | str | None
_PARTS = 1024


def annotate(
    notes: DataFrame,
    *,
    text_column: str = "text",
    id_column: str = "id",
    model: _Path = None,
    kb: _Path = None,
    lfs: _Path = None,
    language: str | None = None,
    labels: LabelNames = None,
    keep: Iterable[str] | str = (),
) -> DataFrame:
    """Return a row for each mention, in the columns of `taxalink annotate -o FILE.parquet`.

    Each path is one that every worker has, or the name of a file or archive shipped by Spark.

    Args:
        notes: A DataFrame with a note in each row.
        text_column: The column of the notes' text.
        id_column: The column of their ids.
        model: A model folder. Default: rules alone.
        kb: A KB file. Default: the worker's own if it has one, or the core.
        lfs: A Python file of your own labeling functions.
        language: The notes' language, such as "es". Default: each note's own.
        labels: Keep only these labels.
        keep: Columns to copy, with their types, to the end of each row.
    """
    kept = kept_names(keep)
    ids, texts, *others = _columns(notes, id_column, text_column, *kept)
    setup = _Setup.of(model, kb, lfs, language, labels)
    layout = _own_columns(notes, setup) if lfs else RecordLayout()
    names = ["id", "text", *(f"kept{number}" for number in range(len(kept)))]
    read = notes.select(ids.cast("string"), texts.cast("string"), *others).toDF(*names)
    schema = from_arrow_schema(arrow_schema(layout.columns))
    headings = layout.keeping(kept).kept.values()
    for column, heading in zip(read.schema.fields[2:], headings, strict=True):
        schema.add(heading, column.dataType)
    return read.mapInArrow(partial(_mentions, setup, list(headings)), schema)


def note_nlp(
    notes: DataFrame,
    *,
    concepts: _Path = None,
    first_id: int = 1,
    model: _Path = None,
    kb: _Path = None,
    lfs: _Path = None,
    language: str | None = None,
    labels: LabelNames = None,
) -> DataFrame:
    """Return OMOP's NOTE_NLP table, as `taxalink annotate --format omop` writes it.

    The rows are cached, since numbering them reads them twice.

    Args:
        notes: OMOP's NOTE table, with the columns `note_id` and `note_text`.
        concepts: A file that maps each taxid to a concept_id.
        first_id: The first note_nlp_id.
        model, kb, lfs, language, labels: As for `annotate`.
    """
    ids, texts = _columns(notes, "note_id", "note_text")
    read = notes.select(ids.cast("string").alias("id"), texts.cast("string").alias("text"))
    work = partial(_note_nlp, _Setup.of(model, kb, lfs, language, labels), concepts, datetime.now())
    schema = from_arrow_schema(arrow_schema(omop.COLUMNS), prefer_timestamp_ntz=True)
    return _numbered(read.mapInArrow(work, schema), first_id).select(*omop.COLUMNS)


def _numbered(rows: DataFrame, first_id: int) -> DataFrame:
    """Number the rows in parts, each from where the last ends, so that no task holds them all."""
    rows = rows.withColumn("part", functions.pmod(functions.hash("note_id"), _PARTS)).cache()
    end = functions.sum("count").over(Window.partitionBy(functions.lit(0)).orderBy("part"))
    starts = rows.groupBy("part").count().withColumn("start", end - functions.col("count"))
    order = Window.partitionBy("part").orderBy("note_id", "note_nlp_id")
    number = functions.col("start") + functions.row_number().over(order) + (first_id - 1)
    too_large = functions.raise_error(f"{omop.TOO_MANY_IDS} Give a lower first_id.")
    number = functions.when(number <= omop.LARGEST_ID, number).otherwise(too_large)
    return rows.join(functions.broadcast(starts), "part").withColumn("note_nlp_id", number)


def _columns(notes: DataFrame, *names: str) -> list[Column]:
    """Return the named columns, ignoring letter case as Spark does."""
    present = {name.lower() for name in notes.columns}
    if missing := [name for name in names if name.lower() not in present]:
        raise TaxalinkError(
            f"the DataFrame has no column {missing[0]!r}. It has: {', '.join(notes.columns)}."
        )
    return [notes["`" + name.replace("`", "``") + "`"] for name in names]


class _Setup(NamedTuple):
    call: str
    """A unique id, so that a later call with the same paths loads the files again."""
    paths: tuple[str | None, ...]
    language: str | None
    labels: frozenset[Label] | None

    @classmethod
    def of(
        cls, model: _Path, kb: _Path, lfs: _Path, language: str | None, labels: LabelNames
    ) -> Self:
        paths = tuple(None if path is None else str(path) for path in (model, kb, lfs))
        return cls(uuid4().hex, paths, language, chosen_labels(labels))


def _own_columns(notes: DataFrame, setup: _Setup) -> RecordLayout:
    """Return the layout with the attributes of `lfs`. Ask a worker, as the driver may lack it."""

    def ask(batches: Iterable[Any]) -> Iterator[Any]:
        list(batches)  # Spark keeps a worker, and so its pipeline, only if it read all its input
        columns = _pipeline(setup).layout.columns
        types = [kind.__name__ for kind in columns.values()]
        yield pyarrow.record_batch({"name": list(columns), "kind": types})

    rows = notes.sparkSession.range(0, 1, 1, 1).mapInArrow(ask, "name string, kind string")
    kinds = {kind.__name__: kind for kind in (str, int, float, bool)}
    return RecordLayout.of_columns({name: kinds[kind] for name, kind in rows.collect()})


def _mentions(setup: _Setup, kept: list[str], batches: Iterable[Any]) -> Iterator[Any]:
    pipeline = _pipeline(setup)
    layout = pipeline.layout
    for batch in batches:
        documents = [
            replace(pipeline.annotated(Document(name or "", text or "")), name=name)
            for name, text in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), strict=True)
        ]
        cells = layout.rows(entries_of(documents), pipeline.kb.describe)
        table = arrow_table(cells, layout.columns)
        if rows := [row for row, note in enumerate(documents) for _ in note.mentions]:
            for heading, column in zip(kept, batch.columns[2:], strict=True):
                table = table.append_column(heading, column.take(rows))
            yield from table.to_batches()


def _note_nlp(
    setup: _Setup, concepts: _Path, now: datetime, batches: Iterable[Any]
) -> Iterator[Any]:
    pipeline = _pipeline(setup)
    mapping = Concepts(Path(_shipped(concepts)), pipeline.kb.current) if concepts else None
    table = omop.NoteNlp(pipeline.layout, pipeline.kb.describe, mapping, now)
    for batch in batches:
        sources = (row_source("a row of NOTE", row["id"], row["text"]) for row in batch.to_pylist())
        rows = table.rows(pipeline.annotated(source.read()) for source in sources)
        yield from arrow_table(rows, omop.COLUMNS).to_batches()


@lru_cache(1)
def _pipeline(setup: _Setup) -> Pipeline:
    """Load the pipeline, once for each worker process and call."""
    model, kb, lfs = (path and _shipped(path) for path in setup.paths)
    return load(model, kb, lfs, language=setup.language, labels=setup.labels)


def _shipped(path: Path | str) -> str:
    return str(path) if Path(path).exists() else SparkFiles.get(str(path))
