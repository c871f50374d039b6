"""Opening the notes that are passed to the Python API."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from taxalink.core import Document
from taxalink.formats.columns import TableOptions
from taxalink.formats.dataframes import Frame, as_frame
from taxalink.formats.note_tables import metadata_text
from taxalink.formats.notes import Notes
from taxalink.formats.queries import Query, is_url
from taxalink.formats.sheets import Quotes
from taxalink.formats.source import NOTE_SUFFIXES, TABLE_SUFFIXES, Source
from taxalink.support.errors import TaxalinkError

NoteSource = Any
"""A path, a URL, a DataFrame, a dict of texts by name, or a list of paths, texts or Documents."""

_OPTIONS = re.compile(r"--(\w+-column|keep|sheet|query)\b")


class TableKeywords(TypedDict, total=False):
    """The command line's options for tables."""

    text_column: str | None
    id_column: str | None
    keep: Iterable[str] | str | None
    sheet: str | int | None
    quotes: str | None
    query: str | None


def open_notes(
    source: NoteSource, *, nightly: bool = False, **table: Unpack[TableKeywords]
) -> Notes:
    if unknown := table.keys() - TableKeywords.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(source, Notes):
        return source
    given = map(table.get, ("sheet", "text_column", "id_column"))
    sheet, text, name = (None if each is None else str(each) for each in given)
    if (quotes := table.get("quotes")) and quotes not in list(Quotes):
        raise TaxalinkError(f"quotes takes: {', '.join(Quotes)}.")
    dialect = sheet, Quotes(quotes) if quotes else None
    options = TableOptions(*dialect, text, name, kept_names(table.get("keep")))
    if isinstance(source, str) and is_url(source):
        return Notes([Query(source, table.get("query"))], options, nightly=nightly)
    if table.get("query"):
        raise TaxalinkError("--query needs one input, a URL such as sqlite:///notes.db.")
    return Notes(_inputs(source), options, nightly=nightly)


def kept_names(keep: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, as_list(keep))))


def as_list(given: Any) -> list[Any]:
    """Return one value, several values or None as a list."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


@contextmanager
def opening_notes(source: NoteSource, **table: Unpack[TableKeywords]) -> Iterator[Notes]:
    """Yield the opened notes, and log a summary of them when the block ends.

    An error that names an option of the command line is reworded to name the Python keyword.
    """
    try:
        yield (notes := open_notes(source, **table))
    except TaxalinkError as error:
        if isinstance(source, Notes) or not _OPTIONS.search(str(error)):  # the command line's
            raise
        raise TaxalinkError(_OPTIONS.sub(_keyword, str(error))) from None
    notes.finish()


@contextmanager
def reading_notes(
    source: NoteSource, **table: Unpack[TableKeywords]
) -> Iterator[tuple[Notes, list[Document]]]:
    """Yield the opened notes and all their documents, as `opening_notes` does."""
    with opening_notes(source, **table) as notes:
        yield notes, notes.read()


def _keyword(option: re.Match[str]) -> str:
    return f"{option[1].replace('-', '_')}="


def _inputs(source: NoteSource) -> Iterator[Path | Frame | Source]:
    if isinstance(source, str):
        if not os.path.exists(source):  # noqa: PTH110
            # It is not quoted, since it may be a note.
            raise TaxalinkError("the notes' path does not exist. To give a text, put it in a list.")
        source = Path(source)
    if isinstance(source, Mapping):
        source = [Document(str(name), text) for name, text in source.items()]
    single = isinstance(source, os.PathLike | Document) or as_frame(source)
    given = [source] if single else [] if source is None else list(source)
    # Strings are paths only if all look so, since one note of many may be "." or "informe.txt".
    paths = all(_looks_like_a_path(each) for each in given if isinstance(each, str))
    for number, each in enumerate(given, 1):
        if isinstance(each, os.PathLike) or (isinstance(each, str) and paths):
            yield Path(each)
        elif frame := as_frame(each):
            yield frame
        else:
            note = each if isinstance(each, Document) else Document(f"note-{number}", each)
            yield replace(_source(note, f"note {number}"), has_own_id=note is each)


def _looks_like_a_path(text: str) -> bool:
    file = len(text.split()) == 1 and text.lower().endswith((*NOTE_SUFFIXES, *TABLE_SUFFIXES))
    return file or (any(map(str.isalnum, text)) and os.path.exists(text))  # noqa: PTH110


def _source(note: Document, place: str) -> Source:
    text: object = note.text
    if not isinstance(text, str) and metadata_text(text) is not None:
        raise TaxalinkError(
            f"{place} is a {type(text).__name__}. Give texts, paths, Documents or a DataFrame."
        )
    metadata = {str(name): metadata_text(value) for name, value in note.metadata.items()}
    return Source(note.name, place, text if isinstance(text, str) else "", metadata=metadata)
