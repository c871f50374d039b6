"""The notes of a command's inputs: text files, folders, tables and standard input."""

import hashlib
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from taxalink.corpus.columns import Columns
from taxalink.corpus.document import LONGEST_NOTE, TOO_LONG, Document
from taxalink.corpus.note_tables import PARQUET, SUFFIXES, table_sources
from taxalink.corpus.source import Source
from taxalink.errors import TaxalinkError
from taxalink.files import decode, require

STDIN = Path("-")
TEXT_FOLDER = "text-files"
# These would decode, and then pass for one long note.
_NOT_NOTES = {".json", ".ann", ".rtf", ".pdf", ".xml", ".html", ".htm"}


class Notes:
    """In the order given, and by file name within a folder. Each pass reads the tables anew."""

    def __init__(self, inputs: Iterable[Path], columns: Columns | None = None) -> None:
        self._columns = columns or Columns()
        self._inputs = list(inputs)
        self._parts = [part for path in self._inputs for part in self._parts_of(path)]
        if self._columns != Columns() and not any(isinstance(p, Path) for p in self._parts):
            raise TaxalinkError(
                "columns were named, but no input is a table. Give the table's file."
            )

    def __iter__(self) -> Iterator[Source]:
        for part in self._parts:
            if isinstance(part, Path):
                yield from table_sources(part, self._columns)
            else:
                yield part if isinstance(part, Source) else Source(note_name(Path(part).name), part)

    def distinct(self) -> Iterator[Source]:
        """The same, but it is an error if two have one name, or if tables have no text."""
        blank = all(isinstance(part, Path) for part in self._parts)
        # A nameless database spills to disk, so that memory stays flat.
        with closing(sqlite3.connect("")) as seen:
            seen.execute("CREATE TABLE notes (name BLOB PRIMARY KEY, place BLOB) WITHOUT ROWID")
            for source in self:
                blank = blank and source.text == source.problem == ""
                key = hashlib.sha256(ascii(source.name).encode()).digest()[:16]
                row = (key, os.fsencode(source.place))
                new = seen.execute("INSERT OR IGNORE INTO notes VALUES (?, ?)", row).rowcount
                if source.name and not new:
                    (first,) = seen.execute(
                        "SELECT place FROM notes WHERE name=?", [key]
                    ).fetchone()
                    raise _repeated(os.fsdecode(first), source)
                yield source
        if blank and self._inputs:
            raise TaxalinkError(
                f"{self._inputs[0]}: no row has any text. Check the export, and --text-column."
            )

    def _parts_of(self, path: Path) -> Iterable[Source | Path | str]:
        """Tables are paths. Text files are strings, since a folder may have a million."""
        if path == STDIN:
            return [_streamed(sys.stdin.buffer, "stdin")]
        if require(path).is_dir():
            return _listed(path / TEXT_FOLDER if (path / TEXT_FOLDER).is_dir() else path)
        if not path.is_file():  # a pipe, which can be read only once
            with path.open("rb") as stream:
                return [_streamed(stream, note_name(path.name))]
        if path.suffix.lower() in _NOT_NOTES:
            raise TaxalinkError(
                f"{path}: a {path.suffix} file is not a plain-text note. Save each note as a .txt "
                "file, or all as a table: CSV, TSV, xlsx, JSONL or Parquet."
            )
        # Excel saves a table as .txt too.
        return [path if path.suffix.lower() in SUFFIXES or self._columns.text else str(path)]


def read_notes(inputs: Iterable[Path], columns: Columns | None = None) -> list[Document]:
    return [source.read() for source in Notes(inputs, columns).distinct()]


def note_name(filename: str) -> str:
    """What results call a note: its file name without `.txt`."""
    return filename[:-4] if filename.lower().endswith(".txt") else filename


def _streamed(stream: BinaryIO, name: str) -> Source:
    if len(data := stream.read(LONGEST_NOTE + 1)) > LONGEST_NOTE:
        raise TaxalinkError(f"{name}: {TOO_LONG}")
    return Source(name, name, decode(data, name))


def _listed(folder: Path) -> list[str] | list[Path]:
    # Hidden files include the "._name.txt" that macOS leaves on shared drives.
    names = (entry.name for entry in os.scandir(folder) if not entry.name.startswith("."))
    if files := sorted(str(folder / name) for name in names if name.lower().endswith(".txt")):
        return files
    parts = [  # as Spark writes a table, beside its own files that begin with _
        path
        for path in sorted(folder.rglob(f"*{PARQUET}"))
        if path.is_file() and not any(p[0] in "._" for p in path.relative_to(folder).parts)
    ]
    if not parts:
        raise TaxalinkError(
            f"{folder}: no .txt files in this folder. Give the folder that holds the notes, "
            "or a table's file."
        )
    return parts


def _repeated(first: str, source: Source) -> TaxalinkError:
    if source.text is None:
        return TaxalinkError(
            f"{first} and {source.place} would both be called '{source.name}' in the results. "
            "Rename one, or run them apart."
        )
    return TaxalinkError(
        f"{source.place}: the id is repeated; {first} has it too. Give --id-column a column "
        "whose values all differ, or '#' to number the rows."
    )
