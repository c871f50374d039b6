"""The rows of a spreadsheet, or of text with separators, before any header is known."""

import csv
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from taxalink.errors import TaxalinkError
from taxalink.files import read_text, require

_SEPARATORS = "\t;,"
_WORKBOOKS = (".xlsx", ".xlsm")


class Line(NamedTuple):
    number: int
    cells: list[str]


class BrokenQuotesError(TaxalinkError):
    pass


def readings(path: Path) -> Iterator[Iterator[Line]]:
    """The file's rows by each way to read it: each sheet, or each separator. None is empty."""
    if path.suffix.lower() in (".xls", ".ods"):
        raise TaxalinkError(f"{path}: {path.suffix} files are not read. Save it as .xlsx or CSV.")
    if path.suffix.lower() in _WORKBOOKS:
        found = _sheets(require(path))
    else:
        text = read_text(path).removeprefix("\ufeff")
        found = (_separated(path, text, separator) for separator in _SEPARATORS)
    for lines in found:
        yield (line for line in lines if any(cell.strip() for cell in line.cells))


def _separated(path: Path, text: str, separator: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, strict=True)
    number = 1
    try:
        for cells in reader:
            yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error:
        raise BrokenQuotesError(
            f"{path}, line {number}: a cell's quotation marks do not pair up. Mend that row."
        ) from None


def _sheets(path: Path) -> Iterator[Iterator[Line]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some writers misstate them
                sheets.append([list(map(_text, row)) for row in sheet.iter_rows(values_only=True)])
    except (BadZipFile, KeyError, ValueError, SyntaxError):  # XML's faults are SyntaxErrors
        raise TaxalinkError(
            f"{path}: not an xlsx workbook, or one with a password. Save it again as plain .xlsx."
        ) from None
    for rows in sheets:
        width = max(map(len, rows), default=0)
        yield (Line(n, row + [""] * (width - len(row))) for n, row in enumerate(rows, 1))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
