"""Tab-separated files with a header, read so that every fault can name its line."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from taxalink.errors import TaxalinkError
from taxalink.files import read_text


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str] = field(repr=False)

    def __getitem__(self, column: str) -> str:
        return self.cells[column.lower()]

    def error(self, problem: str) -> TaxalinkError:
        return TaxalinkError(f"{self.path}, line {self.line}: {problem}")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def has(self, column: str) -> bool:
        return column.lower() in self.columns

    def require(self, columns: Iterable[str]) -> None:
        if missing := [column for column in columns if not self.has(column)]:
            raise TaxalinkError(
                f"{self.path}: the header lacks {', '.join(missing)}. Add the missing columns."
            )


def read_table(path: Path) -> Table:
    """Read the rows under the header, which is the first line with a `filename` column."""
    text = read_text(path).removeprefix("\ufeff")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)
    columns: tuple[str, ...] = ()
    rows = []
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if columns and any(cells):
                rows.append(_row(path, line, columns, cells))
            elif "filename" in (header := tuple(cell.lower() for cell in cells)):
                columns = header
            line = reader.line_num + 1
    except csv.Error:
        raise TaxalinkError(
            f"{path}, line {line}: a cell's quotation marks do not pair up. Mend that row."
        ) from None
    if not columns:
        raise TaxalinkError(
            f"{path}: no tab-separated header with a 'filename' column. "
            "Save the file as TSV, with LivingNER's column names on top."
        )
    named = [column for column in columns if column]
    if len(set(named)) < len(named):
        raise TaxalinkError(f"{path}: the header repeats a column. Keep one of each.")
    return Table(path, columns, tuple(rows))


def _row(path: Path, line: int, columns: tuple[str, ...], cells: list[str]) -> Row:
    row = Row(path, line, dict(zip(columns, cells, strict=False)))
    if any(columns[len(cells) :]) or any(cells[len(columns) :]):
        raise row.error(
            f"{len(cells)} tab-separated cells where the header has {len(columns)}. Mend that row."
        )
    if not row["filename"]:
        raise row.error("the filename is empty. Fill it in.")
    return row
