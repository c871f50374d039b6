"""The cells of an xlsx workbook, as a spreadsheet displays them."""

import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any
from zipfile import BadZipFile, ZipFile

from taxalink.support.errors import TaxalinkError
from taxalink.support.files import File, check_unpacked, require

WORKBOOKS = (".xlsx", ".xlsm")
_LARGEST_WORKBOOK = 2 * 10**9  # bytes unpacked; its strings are all held in memory
_ESCAPED = re.compile("_x(00[01][0-9A-F])_")  # as Excel stores a carriage return
_Rows = Iterator[tuple[int, list[str]]]


class NoValue(str):
    """A cell with an error, or with a formula that was saved before it was worked out."""


NO_VALUE = NoValue("#N/A")


def sheets(file: File) -> list[tuple[str, Callable[[], _Rows]]]:
    """Return each sheet's name, with a function that yields its numbered rows."""
    import openpyxl

    @cache
    def worksheets(values: bool) -> list[Any]:
        found: list[Any] = openpyxl.load_workbook(
            str(file), read_only=True, data_only=values
        ).worksheets
        for sheet in found:
            sheet.reset_dimensions()  # some writers misstate them
        return found

    with _as_workbook(file):
        with ZipFile(str(require(file))) as archive:
            check_unpacked(file, sum(m.file_size for m in archive.infolist()), _LARGEST_WORKBOOK)
        names = [sheet.title for sheet in worksheets(True)]
    if not names:
        raise TaxalinkError(f"{file}: this workbook has no sheet of cells. Check the export.")
    return [(name, partial(_rows, file, worksheets, at)) for at, name in enumerate(names)]


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _rows(file: File, worksheets: Callable[[bool], list[Any]], sheet: int) -> _Rows:
    from openpyxl.cell.read_only import EMPTY_CELL

    rows, formulas = enumerate(worksheets(True)[sheet].iter_rows(), 1), None
    while True:
        with _as_workbook(file):
            number, row = next(rows, (0, ()))
            cells = list(map(_shown, row))
            # Only a second reading tells a formula with no value from an empty cell with a style.
            valueless = (
                c.value is None and c.data_type == "n" and c is not EMPTY_CELL for c in row
            )
            if blanks := [at for at, blank in enumerate(valueless) if blank]:
                formulas = formulas or enumerate(worksheets(False)[sheet].iter_rows(), 1)
                written = next(same for at, same in formulas if at == number)
                for at in blanks:
                    cells[at] = NO_VALUE if written[at].data_type == "f" else ""
        if not number:
            return
        yield number, cells


def _shown(cell: Any) -> str:
    """Return a cell's displayed text: a 7 with the format 000 is 007."""
    if cell.data_type == "e":
        return NO_VALUE
    text = cell_text(cell.value)
    if isinstance(cell.value, int | float) and not cell.number_format.strip("0"):
        return text.zfill(len(cell.number_format))
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)


@contextmanager
def _as_workbook(file: File) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (BadZipFile, zlib.error, LookupError, ValueError, SyntaxError):  # the last is XML's
        raise TaxalinkError(
            f"{file}: not an xlsx workbook, or one with a password. Save it again as plain .xlsx."
        ) from None
