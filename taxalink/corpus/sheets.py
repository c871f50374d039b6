"""The rows of a spreadsheet, or of text with separators, before any header is known."""

import csv
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from taxalink.corpus.document import LONGEST_NOTE
from taxalink.errors import TaxalinkError
from taxalink.files import check_unpacked, read_lines, require

WORKBOOKS = (".xlsx", ".xlsm")
_SEPARATORS = "\t;,|"
_LARGEST_WORKBOOK = 2 * 10**9  # bytes unpacked; its strings are all held in memory
_ESCAPED = re.compile("_x(00[01][0-9A-F])_")  # as Excel stores a carriage return


class Line(NamedTuple):
    number: int
    cells: list[str]


class BrokenQuotesError(TaxalinkError):
    pass


def readings(path: Path) -> Iterator[Iterator[Line]]:
    """The file's rows by each way to read it: each sheet, or each separator. None is empty."""
    if path.suffix.lower() in (".xls", ".ods"):
        raise TaxalinkError(f"{path}: {path.suffix} files are not read. Save it as .xlsx or CSV.")
    found: Iterable[Iterator[Line]]
    if path.suffix.lower() in WORKBOOKS:
        found = _sheets(require(path))
    else:
        found = (_separated(path, separator) for separator in _SEPARATORS)
    for lines in found:
        yield (line for line in lines if any(cell.strip() for cell in line.cells))


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _separated(path: Path, separator: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_NOTE))
    reader = csv.reader(read_lines(path), delimiter=separator, strict=True)
    number = 1
    try:
        for cells in reader:
            yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error:
        raise BrokenQuotesError(
            f"{path}, line {number}: a cell's quotation marks do not pair up, or it has over "
            f"{2 * LONGEST_NOTE:,} characters. Mend that row."
        ) from None


def _sheets(path: Path) -> list[Iterator[Line]]:
    import openpyxl

    with _as_workbook(path):
        with ZipFile(path) as archive:
            check_unpacked(path, sum(m.file_size for m in archive.infolist()), _LARGEST_WORKBOOK)
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    return [_rows(path, sheet) for sheet in book.worksheets]


def _rows(path: Path, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some writers misstate them
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _as_workbook(path):
            number, row = next(rows, (0, ()))
        if not number:
            return
        yield Line(number, list(map(_shown, row)))


def _shown(cell: Any) -> str:
    """As the spreadsheet shows it: a 7 with the format 000 is 007."""
    text = cell_text(cell.value)
    if isinstance(cell.value, int | float) and not cell.number_format.strip("0"):
        return text.zfill(len(cell.number_format))
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)


@contextmanager
def _as_workbook(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (BadZipFile, zlib.error, LookupError, ValueError, SyntaxError):  # the last is XML's
        raise TaxalinkError(
            f"{path}: not an xlsx workbook, or one with a password. Save it again as plain .xlsx."
        ) from None
