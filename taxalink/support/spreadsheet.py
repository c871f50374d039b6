"""CSV, TSV and xlsx for a spreadsheet to open. No cell can become a formula."""

import csv
import errno
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import gettempdir
from typing import Self, TextIO
from zipfile import ZipFile

from taxalink.support.errors import TaxalinkError

# A formula may also follow a separator, if the spreadsheet splits cells there.
_START = r"(?:^|(?<=[;,]))"
_FORMULA = r"""(?=['"\s]*[-+=@\uff0b\uff0d\uff1d\uff20])"""
_UNGUARDED, _GUARDED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")
FORMULA_START = re.compile(rf"(?:^|(?<=[;,\t\r\n])){_FORMULA}")  # in a cell that keeps its lines
_BLANK = re.compile(r"[^\S\u00a0]")
_NUMBER = re.compile(r"[-+]\d+(\.\d+)?%?")
_TSV_UNGUARDED, _TSV_GUARDED = re.compile(f"^{_FORMULA}"), re.compile(f"^'{_FORMULA}")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_SHEET, _SHEET_END = re.compile(r"xl/worksheets/[^/]+\.xml"), b"</worksheet>"
_MOST_ROWS, _LONGEST_CELL = 1_048_576, 32_767  # Excel's limits
_WIDEST_COLUMN = 90  # characters


class DateText(str):
    """A date as it was written. A workbook stores it as a date, and other formats as text."""

    value: date

    @classmethod
    def of(cls, text: str, value: date) -> Self:
        cell = cls(text)
        cell.value = value
        return cell


def write_csv(rows: Iterable[Iterable[object]], file: TextIO, separator: str = ",") -> None:
    file.write("\ufeff")  # so that Excel reads the accents right
    csv.writer(file, delimiter=separator).writerows(map(csv_cell, row) for row in rows)


def write_xlsx(rows: Sequence[Sequence[object]], path: Path) -> None:
    """Write rows under their headings. Text is stored as text, so "007" keeps its zeros."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(rows) > _MOST_ROWS or any(len(str(c)) > _LONGEST_CELL for row in rows for c in row):
        raise TaxalinkError("this has more rows, or a longer cell, than Excel holds. Write a .csv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("line list")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"
    for number, column in enumerate(zip(*rows[:100], strict=True), 1):
        width = min(_WIDEST_COLUMN, max(map(_width, column)) + 3)
        sheet.column_dimensions[get_column_letter(number)].width = width

    def cell(value: object) -> object:
        if isinstance(value, DateText):
            return value.value
        if not (value and isinstance(value, str)):
            return None if value == "" else value
        text = WriteOnlyCell(sheet, _NOT_XML.sub(" ", value))
        text.data_type, text.number_format = "s", "@"
        return text

    with writing_workbook(path):
        for row in rows:
            sheet.append(list(map(cell, row)))
        book.save(path)


@contextmanager
def writing_workbook(path: Path) -> Iterator[None]:
    """Raise a failed write as an `OSError`, which openpyxl does not do for a sheet.

    It writes each sheet to a temporary file with lxml. That has an error of its own, and raises
    none if only the last bytes do not fit.
    """
    from lxml.etree import SerialisationError

    try:
        yield
    except SerialisationError as error:
        number = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)  # as "IO_ENOSPC"
        raise OSError(number, os.strerror(number)) from None
    with ZipFile(path) as archive:
        for name in filter(_SHEET.fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                sheet.seek(-len(_SHEET_END), os.SEEK_END)
                if sheet.read() != _SHEET_END:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), gettempdir())


def _width(value: object) -> int:
    return len(str(value.value if isinstance(value, DateText) else value or ""))


def tsv_cell(text: str) -> str:
    """Return the text on one line, with an apostrophe before it if it could be a formula."""
    text = _BLANK.sub(" ", text)  # one row a line, and a span keeps its length
    if not _NUMBER.fullmatch(text):
        text = _TSV_UNGUARDED.sub("'", text)
    # LivingNER leaves inner quotes bare; only a leading one would mislead a reader.
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def unguarded(cell: str, path: Path) -> str:
    """Return a cell without the apostrophes that `csv_cell` or `tsv_cell` added."""
    if "'" not in cell:
        return cell
    return (_GUARDED if path.suffix.lower() == ".csv" else _TSV_GUARDED).sub("", cell)


def csv_cell(cell: object) -> object:
    """Return a cell on one line, with an apostrophe wherever a formula could begin."""
    if not isinstance(cell, str):
        return cell
    return _UNGUARDED.sub("'", _BLANK.sub(" ", cell))
