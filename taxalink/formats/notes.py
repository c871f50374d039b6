"""The notes of a run's inputs: files, folders, tables, standard input and Python's objects."""

import hashlib
import io
import logging
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from taxalink.core.document import LONGEST_NOTE, TOO_LONG, Document
from taxalink.formats.columns import TableOptions, table_suffix
from taxalink.formats.dataframes import Frame
from taxalink.formats.extraction import is_damaged
from taxalink.formats.folders import is_brat, list_folder, note_folder, unescaped
from taxalink.formats.note_tables import NoteTable, table_sources
from taxalink.formats.queries import Query
from taxalink.formats.source import (
    DATABASE_SUFFIXES,
    NEEDS_IDS,
    TABLE_SUFFIXES,
    Source,
    UnreadKindError,
)
from taxalink.formats.tally import Tally
from taxalink.formats.tools.exports import tasks_in, tool_of
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import Piped, decode, encoding_of, require, sample_of

log = logging.getLogger(__name__)

STDIN = Path("-")
_LONGEST_PIPED_TABLE = 10**9  # bytes; it is held in memory, to be read twice
_DAMAGED = (
    "Notes with damaged accents, in which mentions may be missed. They were saved in an encoding "
    "of DOS or the Mac, or lost letters earlier; export them again as UTF-8"
)


Input = Path | Frame | Query | Source


class _Stored(NamedTuple):
    """The notes that a results database holds."""

    path: Path

    def kept(self) -> list[str]:
        from taxalink.formats.results_database import ResultsDatabase

        with ResultsDatabase.opened(self.path) as database:
            return list(database.layout().kept)

    def sources(self) -> Iterator[Source]:
        from taxalink.formats.results_database import ResultsDatabase

        with ResultsDatabase.opened(self.path) as database:
            for note in database.documents(list(database.ids()), kinds={}):
                yield Source(note.name, str(self.path), note.text, metadata=note.metadata)


class _Export(NamedTuple):
    """The notes in an annotation tool's file, annotated or not. With no tool, it is a DocBin."""

    path: Path
    tool: str | None

    def sources(self) -> Iterator[Source]:
        if not self.tool:
            from taxalink.formats.docbin import read_docbin

            notes = read_docbin(self.path).texts
            yield from (Source(note.name, str(self.path), note.text) for note in notes)
            return
        seen = set[tuple[str | None, int]]()
        for place, task in tasks_in(self.path, self.tool):
            if (key := (task.name, hash(task.text))) not in seen:
                seen.add(key)
                yield Source(str(task.name), place, task.text)


class _Folder(NamedTuple):
    path: Path
    names: list[str]


class Notes:
    """The notes of some inputs, in the order given and by path within a folder.

    Each pass over them reads the tables again.
    """

    def __init__(
        self,
        inputs: Iterable[Input],
        options: TableOptions | None = None,
        *,
        nightly: bool = False,
    ) -> None:
        """List the inputs. `nightly` notes are to be stored, so they need ids, and may be none."""
        self._nightly = nightly
        self._options, self._tally, self._later = options or TableOptions(), Tally(), Tally()
        inputs = list(inputs)
        self.inputs = [each for each in inputs if isinstance(each, Path)]
        self.in_memory = len(self.inputs) < len(inputs)
        self._parts = [part for each in inputs for part in self._parts_of(each)]
        tables = any(isinstance(part, NoteTable) for part in self._parts)
        if self._options != TableOptions() and not tables:
            raise TaxalinkError(
                "an option for tables was given, but no input is a table. Give the table's file."
            )
        given = (name for each in inputs if isinstance(each, Source) for name in each.metadata)
        stored = (name for part in self._parts if isinstance(part, _Stored) for name in part.kept())
        self.kept = list(dict.fromkeys([*self._options.keep, *given, *stored]))
        """The names of the notes' metadata."""
        self.have_own_ids = True
        """Whether they may be stored in a results database, as the first pass finds."""
        self.count = self.skipped = self._extracted = 0

    def __iter__(self) -> Iterator[Source]:
        return self._sources(Tally())

    def files(self) -> Iterator[Path]:
        """Yield the files that hold the notes."""
        for part in self._parts:
            if isinstance(part, _Folder):
                yield from (part.path / name for name in part.names)
            elif isinstance(part, Source) and part.text is None:
                yield Path(part.place)
            elif isinstance(part, NoteTable) and isinstance(part.file, Path):
                yield part.file

    def distinct(self, *, named: bool = True) -> Iterator[Source]:
        """Yield the notes in a first pass, which counts them and logs what was read.

        It is an error if the tables have no text or, with `named`, if two notes have the same name.
        """
        tables = [part for part in self._parts if isinstance(part, NoteTable)]
        blank = len(tables) == len(self._parts) and not self.in_memory
        # A temporary database spills to disk, so memory does not grow with the input.
        with closing(sqlite3.connect("")) as seen:
            seen.execute("CREATE TABLE notes (name BLOB PRIMARY KEY, place BLOB) WITHOUT ROWID")
            for source in self._sources(self._tally):
                blank = blank and source.text == source.problem == ""
                key = hashlib.sha256(ascii(source.name).encode()).digest()[:16]
                row = (key, os.fsencode(source.place))
                new = seen.execute("INSERT OR IGNORE INTO notes VALUES (?, ?)", row).rowcount
                if named and source.name and not new:
                    [(first,)] = seen.execute("SELECT place FROM notes WHERE name=?", [key])
                    raise _repeated(os.fsdecode(first), source)
                if self._nightly and not source.has_own_id:
                    raise TaxalinkError(f"{source.place}: {NEEDS_IDS} Give --id-column.")
                self.have_own_ids &= source.has_own_id
                self.count += 1
                yield source
        if blank and tables and (self.count or not self._nightly):
            raise TaxalinkError(
                f"{tables[0].origin}: no row has any text. Check the export, and --text-column."
            )
        self._tally.log()

    def read(self) -> list[Document]:
        return list(self.documents(list(self.distinct())))

    def documents(self, sources: Iterable[Source]) -> Iterator[Document]:
        """Read notes after the first pass. Skip unsupported kinds of file; raise other errors."""
        for source in sources:
            try:
                yield self.done(source.read())
            except UnreadKindError as error:
                if self.count == 1:
                    raise
                self.skip(str(error))
                if self.skipped == self.count:
                    raise TaxalinkError("no note could be read, so nothing was written.") from None

    def done(self, note: Document) -> Document:
        """Count a finished note's repairs and damage for `finish`, and return the note."""
        self._extracted += note.stored is not None
        if is_damaged(note.text):
            self._later.add(_DAMAGED, note.name)
        return note

    def skip(self, message: str) -> None:
        self.skipped += 1
        log.warning("Skipped %s", message)

    def finish(self) -> None:
        """Log how many notes were damaged, repaired or skipped."""
        self._later.log()
        if self._extracted:
            log.warning(
                "Notes whose text was extracted from markup or repaired: %d. Their offsets count "
                "the resulting text, which JSONL output holds.",
                self._extracted,
            )
        if self.skipped:
            log.warning(
                "taxalink: %d of %d notes were skipped. The rest are done.",
                self.skipped,
                self.count,
            )

    def _sources(self, tally: Tally) -> Iterator[Source]:
        for part in self._parts:
            if isinstance(part, NoteTable):
                yield from table_sources(part, self._options, tally)
            elif isinstance(part, _Stored | _Export):
                yield from part.sources()
            elif isinstance(part, _Folder):
                # A flat folder that was read whole needs no log message.
                if tally.has_news() or any("/" in name for name in part.names):
                    tally.notes[f"the folder {part.path}"] += len(part.names)
                named = unescaped if is_brat(part.path) else str
                for name in part.names:
                    yield Source(named(note_name(name)), f"{part.path / name}")
            else:
                yield part

    def _parts_of(self, path: Input) -> Iterable[Source | NoteTable | _Folder | _Stored | _Export]:
        if not isinstance(path, Path):
            return [path if isinstance(path, Source) else NoteTable(path, "", str(path))]
        if path == STDIN:
            return [self._piped(sys.stdin.buffer, "stdin")]
        if require(path).is_dir():
            if self._nightly and not any(path.iterdir()):
                return []
            folder = note_folder(path, self._tally)
            notes, names = list_folder(folder, self._tally)
            tables = (NoteTable(folder / n, Path(n).suffix.lower(), str(folder)) for n in names)
            return [*[_Folder(folder, notes)] * bool(notes), *tables]
        if not path.is_file():  # a pipe, which can be read only once
            with path.open("rb") as stream:
                return [self._piped(stream, note_name(path.name))]
        if (suffix := path.suffix.lower()) in DATABASE_SUFFIXES:
            return [_Stored(path)]
        if self._options == TableOptions() and ((tool := tool_of(path)) or suffix == ".spacy"):
            return [_Export(path, tool)]
        if suffix not in TABLE_SUFFIXES:
            with path.open("rb") as file:
                suffix = self._table_suffix(file.read(LONGEST_NOTE))
        if suffix:
            return [NoteTable(path, suffix, str(path))]
        return [Source(note_name(path.name), str(path))]

    def _piped(self, stream: BinaryIO, name: str) -> Source | NoteTable:
        if suffix := self._table_suffix(data := stream.read(LONGEST_NOTE + 1)):
            if len(data := data + stream.read(_LONGEST_PIPED_TABLE)) > _LONGEST_PIPED_TABLE:
                raise TaxalinkError(f"{name}: the table is past the limit of 1 GB. Give its file.")
            return NoteTable(Piped(name, data), suffix, name)
        if len(data) > LONGEST_NOTE:
            raise TaxalinkError(f"{name}: {TOO_LONG}")
        return Source(name, name, decode(data, name))

    def _table_suffix(self, start: bytes) -> str:
        """Return the suffix of the table in some bytes, or "" for a note. A .txt may be a table."""
        text = start.decode(encoding_of(sample_of(io.BytesIO(start))), "replace")
        return table_suffix(text) or ".csv" * bool(self._options.text)


def read_notes(inputs: Iterable[Path], options: TableOptions | None = None) -> list[Document]:
    return Notes(inputs, options).read()


def note_name(filename: str) -> str:
    """Return a note's name in the results: its file name without `.txt`."""
    return filename[:-4] if filename.lower().endswith(".txt") else filename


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
