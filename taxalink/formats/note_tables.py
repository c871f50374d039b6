"""Tables with a note in each row: CSV, TSV, xlsx, JSONL, Parquet and DataFrames.

Files are read as streams.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from math import isnan
from typing import NamedTuple
from uuid import UUID

from taxalink.core.document import HALF_A_PAIR, Metadata
from taxalink.formats.columns import BY_ROW, TableOptions
from taxalink.formats.dataframes import Frame
from taxalink.formats.extraction import repaired
from taxalink.formats.header import MOST_TITLE_ROWS, UnclearHeaderError, find_table
from taxalink.formats.queries import Query
from taxalink.formats.roles import PATIENT, role_of
from taxalink.formats.source import JSON_LINES, PARQUET, Source
from taxalink.formats.table import fitted
from taxalink.formats.tally import Tally
from taxalink.formats.workbook import NoValue, cell_text
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import File, decode, read_lines

_BY_ROW, _ABSENT = object(), object()
_MIDNIGHT = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")
_FOOTER = re.compile(r"(?i)total\D{0,20}\d+\D{0,20}|\(?\d+ (filas|registros|rows)[a-z ]{0,20}\)?")
_NO_VALUE = "is an error, or a formula with no stored value. Open the workbook and save it again."


class NoteTable(NamedTuple):
    file: File | Frame | Query
    suffix: str
    """The usual suffix of its format, which the file's name may lack."""
    origin: str
    """The file or folder that the user gave."""


class _Row(NamedTuple):
    place: str
    id: object
    text: object
    columns: str
    """A description of the columns that were read, for the log."""
    metadata: Metadata
    has_own_id: bool


class _Columns(NamedTuple):
    """The positions of the columns that are read."""

    text: int
    id: int | None
    kept: dict[str, int]
    in_words: str
    has_own_ids: bool

    @property
    def wanted(self) -> list[int]:
        return sorted({self.text, self.text if self.id is None else self.id, *self.kept.values()})

    def row(self, place: str, cells: Mapping[int, object] | Sequence[object]) -> _Row:
        metadata = {name: metadata_text(cells[at]) for name, at in self.kept.items()}
        name = _BY_ROW if self.id is None else cells[self.id]
        return _Row(place, name, cells[self.text], self.in_words, metadata, self.has_own_ids)


def table_sources(table: NoteTable, options: TableOptions, tally: Tally) -> Iterator[Source]:
    """Yield a note for each row of a table."""
    file, suffix = table.file, table.suffix
    if isinstance(file, Frame):
        rows = _frame(file, options)
    elif isinstance(file, Query):
        rows = _queried(file, options)
    else:
        read = _parquet if suffix == PARQUET else _json_lines if suffix in JSON_LINES else _cells
        rows = read(file, options, tally)
    for number, row in enumerate(rows, 1):
        tally.notes[f"{table.origin}: {row.columns}"] += 1
        name = f"{file.stem}-{number}" if row.id is _BY_ROW else row.id
        source = row_source(row.place, name, row.text)
        if not source.problem and not (source.text or "").strip():
            tally.add("Notes with no text", row.place)
        yield replace(source, metadata=row.metadata, has_own_id=row.has_own_id)


def row_source(place: str, name: object, text: object) -> Source:
    """Return the note in a row. If the row is unusable, reading the note raises the reason."""
    if text is _ABSENT:
        return Source("", place, "", "not a JSON object with the note's text. Correct that line.")
    if isinstance(name, NoValue) or isinstance(text, NoValue):
        return Source("", place, "", f"the note or its id {_NO_VALUE}")
    typed = isinstance(name, str | int | float | Decimal | UUID) and name == name  # not NaN
    if not typed or not (name := cell_text(name).strip()):
        return Source(
            "", place, "", "the id is empty, or is neither text nor a number. Correct it."
        )
    if isinstance(text, bytes):
        with suppress(TaxalinkError):
            text = decode(text, place)
    if not isinstance(text, str | None):
        return Source(name, place, "", "the note is not text. Check --text-column.")
    return Source(name, place, HALF_A_PAIR.sub("\ufffd", text or ""))


def metadata_text(value: object) -> str | None:
    """Return a kept cell as text, the same from every kind of table, or None if it is empty."""
    if isinstance(value, NoValue) or (isinstance(value, float) and isnan(value)):
        return None
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    elif isinstance(value, bool | list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif isinstance(value, datetime) and _MIDNIGHT.fullmatch(str(value)):
        value = value.date()
    return repaired(HALF_A_PAIR.sub("\ufffd", cell_text(value))).strip() or None


def _chosen(
    options: TableOptions, header: Sequence[str], sample: Sequence[Sequence[object]], file: object
) -> _Columns:
    (text, name), kept = options.choose(header, sample, file), options.kept(header, file)
    ids = "numbered by row" if name is None else f"id in {options.called(header, name)}"
    read = {text, name, *kept.values()}
    others = sum(bool(cell.strip()) for at, cell in enumerate(header) if at not in read)
    unread = f"; {others} other column{'s' * (others > 1)} not read" * bool(others)
    own_ids = name is not None and bool(options.id or role_of(header[name]) != PATIENT)
    in_words = f"text in {options.called(header, text)}, {ids}{unread}"
    return _Columns(text, name, kept, in_words, own_ids)


def _frame(frame: Frame, options: TableOptions) -> Iterator[_Row]:
    """Yield a DataFrame's rows. If it has no column of ids, the index gives them."""
    header, by_index = frame.headings, not options.has_id(frame.headings)
    sample = list(frame.cells(range(len(header)), MOST_TITLE_ROWS))
    columns = _chosen(replace(options, id=BY_ROW) if by_index else options, header, sample, frame)
    if by_index:
        in_words = columns.in_words.replace("numbered by row", "id in the index")
        index = frame.data.index  # pandas numbers the rows of a table that has no other
        is_own = index.name is not None or index.inferred_type != "integer"
        columns = columns._replace(in_words=in_words, has_own_ids=is_own)
    rows = zip(frame.data.index, frame.cells(columns.wanted), strict=True)
    for number, (index, cells) in enumerate(rows, 1):
        row = columns.row(f"{frame}, row {number}", dict(zip(columns.wanted, cells, strict=True)))
        yield row._replace(id=str(index)) if by_index else row


def _queried(query: Query, options: TableOptions) -> Iterator[_Row]:
    columns = _chosen(options, query.headings, list(islice(query.rows(), MOST_TITLE_ROWS)), query)
    for number, cells in enumerate(query.rows(), 1):
        yield columns.row(f"{query}, row {number}", cells)


def _cells(file: File, options: TableOptions, tally: Tally) -> Iterator[_Row]:
    try:
        parts = find_table(file, options.fit, options, tally)
    except UnclearHeaderError as error:
        raise TaxalinkError(f"{error} Give --text-column with the notes' heading.") from None
    if not parts:
        raise options.no_text(file)
    header = parts[0].header.cells
    lines = ((part.reading, line) for part in parts for line in part.rows(tally))
    first = list(islice(lines, MOST_TITLE_ROWS))
    columns = _chosen(options, header, [line.cells for _, line in first], file)
    for reading, line in chain(first, lines):
        place = reading.place(line)
        if line.filled == 1 < len(header) and _FOOTER.fullmatch(line.cells[0].strip()):
            tally.add("Lines left out that count the rows", place)
            continue
        if reading.sheet and any(cell.strip() for cell in line.cells[len(header) :]):
            tally.add("Rows with cells beyond the last heading, which are not read", place)
        cells = fitted(reading, line, header)
        for at in columns.kept.values() if reading.sheet else ():
            if isinstance(cells[at], NoValue):
                tally.add("Kept cells left empty because of an error or a missing value", place)
            elif at not in (columns.text, columns.id) and _MIDNIGHT.fullmatch(cells[at]):
                cells[at] = cells[at].partition(" ")[0]  # a workbook stores a date as a time
        yield columns.row(place, cells)


def _json_lines(file: File, options: TableOptions, tally: Tally) -> Iterator[_Row]:
    first = [record for _, record in islice(_records(file), MOST_TITLE_ROWS)]
    if not (keys := list(dict.fromkeys(key for record in first for key in record))):
        raise TaxalinkError(f"{file}: not JSON Lines. Save one object a line, a note in each.")
    if not set(options.keep) <= set(keys):  # the first records may lack a field
        keys += sorted({k for _, r in _records(file) for k in options.keep if k in r} - set(keys))
    columns = _chosen(options, keys, [list(map(r.get, keys)) for r in first], file)
    for number, record in _records(file):
        cells = {at: record.get(keys[at]) for at in columns.wanted}
        row = columns.row(f"{file}, line {number}", cells)
        yield row if keys[columns.text] in record else row._replace(text=_ABSENT)


def _records(file: File) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(read_lines(file), 1):
        if line.strip():
            record = None
            with suppress(ValueError, RecursionError):  # pandas writes NaN for an empty cell
                record = json.loads(line, strict=False, parse_constant=lambda _: None)
            yield number, record if isinstance(record, dict) else {}


def _parquet(file: File, options: TableOptions, tally: Tally) -> Iterator[_Row]:
    from pyarrow import parquet

    from taxalink.formats.parquet import reading_parquet

    with reading_parquet(file), file.open("rb") as stream:
        table = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        keys = table.schema_arrow.names
        strings = [f.name for f in table.schema_arrow if str(f.type).endswith("string")]
        top = islice(table.iter_batches(MOST_TITLE_ROWS, columns=strings, use_threads=False), 1)
        sample = [list(map(row.get, keys)) for batch in top for row in batch.to_pylist()]
        columns = _chosen(options, keys, sample, file)
        wanted = [keys[at] for at in columns.wanted]
        batches = table.iter_batches(256, columns=wanted, use_threads=False)
        for number, row in enumerate((row for b in batches for row in b.to_pylist()), 1):
            cells = {at: row[keys[at]] for at in columns.wanted}
            yield columns.row(f"{file}, row {number}", cells)
