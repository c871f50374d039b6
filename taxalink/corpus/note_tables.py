"""Tables with a note in each row: CSV, TSV, xlsx, JSONL and Parquet. All are read as streams."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from pathlib import Path
from uuid import UUID

from taxalink.corpus.columns import Columns
from taxalink.corpus.sheets import WORKBOOKS, BrokenQuotesError, Line, cell_text, readings
from taxalink.corpus.source import Source
from taxalink.corpus.table import MOST_TITLE_ROWS, SEVERAL_SHEETS, fitted
from taxalink.errors import TaxalinkError
from taxalink.files import decode, read_lines

_JSON_LINES, PARQUET = (".jsonl", ".ndjson"), ".parquet"
SUFFIXES = (".csv", ".tsv", ".tab", ".xls", ".ods", *WORKBOOKS, *_JSON_LINES, PARQUET)

_BY_ROW, _ABSENT = object(), object()
_Row = tuple[str, object, object]
"""Its place, its id and its text."""
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # as where an export cut an emoji in two


def table_sources(path: Path, columns: Columns) -> Iterator[Source]:
    suffix = path.suffix.lower()
    rows = _parquet if suffix == PARQUET else _json_lines if suffix in _JSON_LINES else _cells
    for number, (where, name, text) in enumerate(rows(path, columns), 1):
        yield _source(
            f"{path}, {where}", f"{path.stem}-{number}" if name is _BY_ROW else name, text
        )


def _source(place: str, name: object, text: object) -> Source:
    if text is _ABSENT:
        return Source("", place, "", "not a JSON object with the note's text. Mend that line.")
    typed = isinstance(name, str | int | float | Decimal | UUID) and name == name  # not NaN
    if not typed or not (name := cell_text(name).strip()):
        return Source("", place, "", "the id is empty, or is neither text nor a number. Mend it.")
    if isinstance(text, bytes):
        with suppress(TaxalinkError):
            text = decode(text, place)
    if not isinstance(text, str | None):
        return Source(name, place, "", "the note is not text. Check --text-column.")
    return Source(name, place, _HALF_A_PAIR.sub("\ufffd", text or ""))


def _cells(path: Path, columns: Columns) -> Iterator[_Row]:
    def rank(line: Line) -> tuple[bool, int]:
        """A title such as "Notas" loses to the header under it."""
        return bool(columns.matches(line.cells)[1]), min(2, sum(map(bool, line.cells)))

    headers: dict[int, Line] = {}
    for way, lines in enumerate(readings(path)):
        candidates = []
        with suppress(BrokenQuotesError):  # by the wrong separator
            for line in islice(lines, MOST_TITLE_ROWS):
                candidates += [line] if columns.matches(line.cells)[0] else []
        if candidates:
            headers[way] = max(candidates, key=rank)
    if not headers:
        raise columns.no_text(path)
    if len(headers) > 1 and path.suffix.lower() in WORKBOOKS:
        raise TaxalinkError(f"{path}: {SEVERAL_SHEETS}")
    way = max(headers, key=lambda way: (rank(headers[way]), len(headers[way].cells)))
    header, lines = headers[way], next(islice(readings(path), way, None))
    text, name = columns.choose(header.cells, path)
    for line in lines:
        if line.number > header.number and line.cells != header.cells:  # exports repeat it
            cells = fitted(path, line, header.cells)
            yield f"line {line.number}", _BY_ROW if name is None else cells[name], cells[text]


def _json_lines(path: Path, columns: Columns) -> Iterator[_Row]:
    records = (record for _, record in islice(_records(path), MOST_TITLE_ROWS))
    if not (keys := list(dict.fromkeys(key for record in records for key in record))):
        raise TaxalinkError(f"{path}: not JSON Lines. Save one object a line, a note in each.")
    text, name = columns.choose(keys, path)
    for number, record in _records(path):
        found = _BY_ROW if name is None else record.get(keys[name])
        yield f"line {number}", found, record.get(keys[text], _ABSENT)


def _records(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            record = None
            with suppress(ValueError, RecursionError):  # pandas writes NaN for an empty cell
                record = json.loads(line, strict=False, parse_constant=lambda _: None)
            yield number, record if isinstance(record, dict) else {}


def _parquet(path: Path, columns: Columns) -> Iterator[_Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        with path.open("rb") as file:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            keys = table.schema_arrow.names
            text, name = columns.choose(keys, path)
            wanted = [keys[at] for at in (text, name) if at is not None]
            batches = table.iter_batches(256, columns=wanted, use_threads=False)
            for number, row in enumerate((row for b in batches for row in b.to_pylist()), 1):
                yield f"row {number}", _BY_ROW if name is None else row[keys[name]], row[keys[text]]
    except PermissionError:
        raise
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
        raise TaxalinkError(
            f"{path}: not a Parquet file, or a damaged one. Copy it again."
        ) from None
