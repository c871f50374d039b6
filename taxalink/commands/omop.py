"""`annotate --format omop`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from taxalink.commands.output import Output
from taxalink.core import Document
from taxalink.formats.concepts import Concepts
from taxalink.formats.notes import Notes
from taxalink.formats.omop import COLUMNS, NoteNlp, check_id, note_id, write_note_nlp
from taxalink.formats.source import PARQUET
from taxalink.pipeline.batch import Run, Setup
from taxalink.support.errors import TaxalinkError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class Omop(NamedTuple):
    concepts: Annotated[
        Path | None, typer.Option(help="For omop: a table of taxid and concept_id.")
    ] = None
    first_id: Annotated[
        int | None, typer.Option(min=0, help="For omop: the first note_nlp_id. Default: 1.")
    ] = None


def annotate_omop(notes: Notes, setup: Setup, jobs: int, out: Output, given: Omop) -> None:
    """Annotate the notes, and write the mentions as OMOP's NOTE_NLP table."""
    suffix = out.path.suffix.lower() if out.path else ".csv"
    if suffix not in (*_SEPARATORS, PARQUET):
        raise TaxalinkError(f"{out.path}: NOTE_NLP is written as .csv, .tsv or .parquet.")
    if notes.kept:
        raise TaxalinkError("NOTE_NLP has no room for --keep. Join it to NOTE by note_id.")
    check_id(first_id := 1 if given.first_id is None else given.first_id)
    run = Run(notes, setup, jobs, lambda note: note.problem or note_id(note.name, note.place))
    concepts = Concepts(given.concepts, run.kb.current) if given.concepts else None
    table = NoteNlp(run.layout, run.kb.describe, concepts)

    def write(documents: Iterable[Document], drafts: Path | None) -> None:
        rows = table.rows(documents, first_id)
        if suffix == PARQUET:
            from taxalink.formats.parquet import write_parquet

            with out.replacing(drafts) as draft:
                write_parquet(rows, COLUMNS, draft)
        else:
            with out.text(drafts) as file:
                write_note_nlp(rows, file, _SEPARATORS[suffix])

    run.write(write, out.path)
