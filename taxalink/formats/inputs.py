"""Notes as Python's callers give them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict, Unpack

from taxalink.core import Document
from taxalink.errors import TaxalinkError
from taxalink.formats.columns import TableOptions
from taxalink.formats.dataframes import Frame, as_frame
from taxalink.formats.notes import Notes
from taxalink.formats.sheets import Quotes
from taxalink.formats.source import Source
from taxalink.formats.table import heading_key

NoteSource = Any
"""A path, a DataFrame, a dict of texts by name, or a list of paths, texts or Documents."""


class TableKeywords(TypedDict, total=False):
    """The command line's options for tables."""

    text_column: str | None
    id_column: str | None
    keep: Iterable[str] | str | None
    sheet: str | int | None
    quotes: str | None


def open_notes(source: NoteSource, **table: Unpack[TableKeywords]) -> Notes:
    if unknown := table.keys() - TableKeywords.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(source, Notes):
        return source
    sheet, quotes = table.get("sheet"), table.get("quotes")
    if quotes and quotes not in list(Quotes):
        raise TaxalinkError(f"quotes takes: {', '.join(Quotes)}.")
    options = TableOptions(
        None if sheet is None else str(sheet),
        Quotes(quotes) if quotes else None,
        table.get("text_column"),
        table.get("id_column"),
        kept_names(table.get("keep")),
    )
    return Notes(_inputs(source), options)


def kept_names(keep: Iterable[str] | str | None) -> tuple[str, ...]:
    """Without repeats, which a table could not hold."""
    listed = [] if keep is None else [keep] if isinstance(keep, str) else map(str, keep)
    return tuple({heading_key(name) or name: name for name in listed}.values())


@contextmanager
def reading_notes(
    source: NoteSource, **table: Unpack[TableKeywords]
) -> Iterator[tuple[Notes, list[Document]]]:
    """The notes, all in memory. What became of them is logged when the block ends."""
    try:
        notes = open_notes(source, **table)
        documents = notes.read()
    except TaxalinkError as error:
        if isinstance(source, Notes):  # the command line's
            raise
        keywords = re.sub(r"--(\w+)-column", r"\1_column=", str(error))
        raise TaxalinkError(re.sub(r"--(keep|sheet)\b", r"\1=", keywords)) from None
    yield notes, documents
    notes.finish()


def _inputs(source: NoteSource) -> Iterator[Path | Frame | Source]:
    if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110
        # It is not quoted, since it may be a note.
        raise TaxalinkError("the notes' path does not exist. To give a text, put it in a list.")
    if isinstance(source, Mapping):
        source = [Document(str(name), text) for name, text in source.items()]
    single = isinstance(source, str | os.PathLike | Document) or as_frame(source)
    for number, each in enumerate([source] if single else () if source is None else source, 1):
        if isinstance(each, os.PathLike) or (isinstance(each, str) and os.path.exists(each)):  # noqa: PTH110
            yield Path(each)
        elif frame := as_frame(each):
            yield frame
        else:
            note = each if isinstance(each, Document) else Document(f"note-{number}", each)
            if not isinstance(note.text, str):
                raise TaxalinkError(
                    f"note {number} is a {type(note.text).__name__}. Give texts, paths, Documents "
                    "or a DataFrame."
                )
            yield Source(note.name, f"note {number}", note.text, metadata=note.metadata)
