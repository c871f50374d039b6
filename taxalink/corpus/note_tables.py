"""Tables with a note in each row: CSV, TSV, xlsx, JSONL and Parquet. All are read as streams."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from typing import NamedTuple
from uuid import UUID

from taxalink.corpus.columns import Layout
from taxalink.corpus.header import MOST_TITLE_ROWS, UnclearHeaderError, find_table
from taxalink.corpus.source import JSON_LINES, PARQUET, Source
from taxalink.corpus.table import fitted
from taxalink.corpus.tally import Tally
from taxalink.corpus.workbook import NoValue, cell_text
from taxalink.errors import TaxalinkError
from taxalink.files import File, decode, read_lines

_BY_ROW, _ABSENT = object(), object()
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # as where an export cut an emoji in two
_FOOTER = re.compile(r"(?i)total\D{0,20}\d+\D{0,20}|\(?\d+ (filas|registros|rows)[a-z ]{0,20}\)?")
_NO_VALUE = "is an error, or a formula with no stored value. Open the workbook and save it again."


class NoteTable(NamedTuple):
    file: File
    suffix: str
    """That of its format, which its name may lack."""
    origin: str
    """The input that it is, or is in."""


class _Row(NamedTuple):
    place: str
    id: object
    text: object
    columns: str
    """Those that were read, in words."""


def table_sources(table: NoteTable, layout: Layout, tally: Tally) -> Iterator[Source]:
    file, suffix = table.file, table.suffix
    rows = _parquet if suffix == PARQUET else _json_lines if suffix in JSON_LINES else _cells
    for number, row in enumerate(rows(file, layout, tally), 1):
        tally.notes[f"{table.origin}: {row.columns}"] += 1
        source = _source(
            row.place, f"{file.stem}-{number}" if row.id is _BY_ROW else row.id, row.text
        )
        if not source.problem and not (source.text or "").strip():
            tally.add("Notes with no text", row.place)
        yield source


def _source(place: str, name: object, text: object) -> Source:
    if text is _ABSENT:
        return Source("", place, "", "not a JSON object with the note's text. Mend that line.")
    if isinstance(name, NoValue) or isinstance(text, NoValue):
        return Source("", place, "", f"the note or its id {_NO_VALUE}")
    typed = isinstance(name, str | int | float | Decimal | UUID) and name == name  # not NaN
    if not typed or not (name := cell_text(name).strip()):
        return Source("", place, "", "the id is empty, or is neither text nor a number. Mend it.")
    if isinstance(text, bytes):
        with suppress(TaxalinkError):
            text = decode(text, place)
    if not isinstance(text, str | None):
        return Source(name, place, "", "the note is not text. Check --text-column.")
    return Source(name, place, _HALF_A_PAIR.sub("\ufffd", text or ""))


def _chosen(
    layout: Layout, header: Sequence[str], sample: Sequence[Sequence[object]], file: File
) -> tuple[int, int | None, str]:
    text, name = layout.choose(header, sample, file)
    ids = "numbered by row" if name is None else f"id in {layout.called(header, name)}"
    others = sum(bool(cell.strip()) for cell in header) - 1 - (name is not None)
    unread = f"; {others} other column{'s' * (others > 1)} not read" * bool(others)
    return text, name, f"text in {layout.called(header, text)}, {ids}{unread}"


def _cells(file: File, layout: Layout, tally: Tally) -> Iterator[_Row]:
    try:
        parts = find_table(file, layout.fit, layout, tally)
    except UnclearHeaderError as error:
        raise TaxalinkError(f"{error} Give --text-column with the notes' heading.") from None
    if not parts:
        raise layout.no_text(file)
    header = parts[0].header.cells
    lines = ((part.reading, line) for part in parts for line in part.rows(tally))
    first = list(islice(lines, MOST_TITLE_ROWS))
    text, name, columns = _chosen(layout, header, [line.cells for _, line in first], file)
    for reading, line in chain(first, lines):
        if line.filled == 1 < len(header) and _FOOTER.fullmatch(line.cells[0].strip()):
            tally.add("Lines left out that count the rows", reading.place(line))
            continue
        if reading.sheet and any(cell.strip() for cell in line.cells[len(header) :]):
            tally.add(
                "Rows with cells beyond the last heading, which are not read", reading.place(line)
            )
        cells = fitted(reading, line, header)
        yield _Row(
            reading.place(line), _BY_ROW if name is None else cells[name], cells[text], columns
        )


def _json_lines(file: File, layout: Layout, tally: Tally) -> Iterator[_Row]:
    first = [record for _, record in islice(_records(file), MOST_TITLE_ROWS)]
    if not (keys := list(dict.fromkeys(key for record in first for key in record))):
        raise TaxalinkError(f"{file}: not JSON Lines. Save one object a line, a note in each.")
    text, name, columns = _chosen(layout, keys, [list(map(r.get, keys)) for r in first], file)
    for number, record in _records(file):
        found = _BY_ROW if name is None else record.get(keys[name])
        yield _Row(f"{file}, line {number}", found, record.get(keys[text], _ABSENT), columns)


def _records(file: File) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(read_lines(file), 1):
        if line.strip():
            record = None
            with suppress(ValueError, RecursionError):  # pandas writes NaN for an empty cell
                record = json.loads(line, strict=False, parse_constant=lambda _: None)
            yield number, record if isinstance(record, dict) else {}


def _parquet(file: File, layout: Layout, tally: Tally) -> Iterator[_Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        with file.open("rb") as stream:
            table = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            keys = table.schema_arrow.names
            strings = [f.name for f in table.schema_arrow if str(f.type).endswith("string")]
            top = islice(table.iter_batches(MOST_TITLE_ROWS, columns=strings, use_threads=False), 1)
            sample = [list(map(row.get, keys)) for batch in top for row in batch.to_pylist()]
            text, name, columns = _chosen(layout, keys, sample, file)
            wanted = [keys[at] for at in (text, name) if at is not None]
            batches = table.iter_batches(256, columns=wanted, use_threads=False)
            for number, row in enumerate((row for b in batches for row in b.to_pylist()), 1):
                found = _BY_ROW if name is None else row[keys[name]]
                yield _Row(f"{file}, row {number}", found, row[keys[text]], columns)
    except PermissionError:
        raise
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
        raise TaxalinkError(
            f"{file}: not a Parquet file, or a damaged one. Copy it again."
        ) from None
