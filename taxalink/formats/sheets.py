"""The rows of a spreadsheet, or of text with separators, before any header is known."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from taxalink.formats.workbook import WORKBOOKS, sheets
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import LONGEST_LINE, File, read_lines

SEPARATORS = "\t;,|"
_ONE_COLUMN = "\uffff"  # as a separator, one that no text has
_ID = re.compile(r"[\w./:-]{1,40}")


class Quotes(StrEnum):
    CSV = "csv"
    """Quotation marks enclose a cell."""
    TEXT = "text"
    """Quotation marks are ordinary characters, so every line is a row."""


@dataclass(frozen=True)
class Dialect:
    """The user's choices of how to read a file."""

    sheet: str | None = None
    quotes: Quotes | None = None


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class BrokenQuotesError(TaxalinkError):
    pass


@dataclass(frozen=True)
class Reading:
    """One way to read a file: a sheet, or a separator."""

    file: File
    sheet: str | None
    _rows: Callable[[], Iterator[tuple[int, list[str]]]]
    separator: str | None = None

    def lines(self, *, blank: bool = False) -> Iterator[Line]:
        """Yield the rows that are not empty or, with `blank`, all rows."""
        return (Line(*row) for row in self._rows() if blank or any(map(str.strip, row[1])))

    def place(self, line: Line | None = None) -> str:
        sheet = f", sheet {self.sheet!r}" * (self.sheet is not None)
        return f"{self.file}{sheet}" + (f", line {line.number}" if line else "")


def readings(file: File, dialect: Dialect) -> list[Reading]:
    """Return the ways to read a file: one for each sheet, or for each possible separator."""
    if file.suffix.lower() in (".xls", ".ods"):
        raise TaxalinkError(f"{file}: {file.suffix} files are not read. Save it as .xlsx or CSV.")
    if file.suffix.lower() not in WORKBOOKS:
        return [
            Reading(file, None, partial(_separated, file, separator, dialect.quotes), separator)
            for separator in _ONE_COLUMN + SEPARATORS
        ]
    found = [Reading(file, name, rows) for name, rows in sheets(file)]
    if (wanted := dialect.sheet) is None:
        return found
    named = [sheet for sheet in found if str(sheet.sheet).casefold() == wanted.casefold()]
    if named := named or [sheet for number, sheet in enumerate(found, 1) if str(number) == wanted]:
        return named
    raise TaxalinkError(f"{file}: no sheet is {wanted!r}. Give its name, or 1 to {len(found)}.")


def same_kind(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the rows have ids or dates of one shape in some column, as a table's do."""
    for column in zip(*rows, strict=False):
        cells = [cell.strip() for cell in column]
        if all(map(_ID.fullmatch, cells)):
            shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell)) for cell in cells}
            numbered = all(any(map(str.isdigit, cell)) for cell in cells)
            lengths = {len(cell) for cell in cells}
            if (numbered and 1 in (len(shapes), len(lengths))) or (lengths, shapes) == ({1}, {"a"}):
                return True
    return False


def _separated(
    file: File, separator: str, quotes: Quotes | None
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    raw: list[str] = []

    def lines() -> Iterator[str]:
        for line in read_lines(file):
            raw.append(line)
            yield line

    mark = None if quotes == Quotes.TEXT else '"'
    number = 1
    try:
        for cells in csv.reader(lines(), delimiter=separator, quotechar=mark, strict=True):
            if raw[1:] and not quotes and _are_rows(raw, separator, len(cells)):
                raise BrokenQuotesError(
                    f"{file}, line {number}: a quotation mark opens a cell that takes in the next "
                    f"{len(raw) - 1} line(s), which look like rows. In a table of notes, give "
                    "'--quotes text' if they are, or '--quotes csv' if they are one cell."
                )
            yield number, cells
            number += len(raw)
            raw.clear()
    except csv.Error:
        raise BrokenQuotesError(
            f"{file}, line {number}: a cell's quotation marks do not pair up, or it has over "
            f"{LONGEST_LINE:,} characters. Correct that row; or, in a table of notes whose "
            "quotation marks are only text, give '--quotes text'."
        ) from None


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Return whether the lines of one record look like rows that a stray quotation mark joined."""
    rows = [line.rstrip("\r\n").split(separator) for line in lines if line.strip()]
    if width < 2 or any(len(row) < width for row in rows):
        return False
    decimals = separator == "," and all(row[1][:1].isdigit() for row in rows[1:])  # "2,5 mg"
    outer = [[row[0], row[-1]] for row in rows]
    return same_kind(outer) and not (decimals and rows[0][1].startswith('"'))
