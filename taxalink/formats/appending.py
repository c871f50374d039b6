"""Adding columns to a user's table, and leaving its own cells as they are."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from taxalink.formats.columns import column_called, columns_called
from taxalink.formats.extraction import repaired
from taxalink.formats.header import Fit, Part, find_table
from taxalink.formats.sheets import SEPARATORS, Dialect, Line
from taxalink.formats.table import fitted, heading_key, unused_heading
from taxalink.formats.tally import Tally
from taxalink.support.files import File, read_lines
from taxalink.support.spreadsheet import csv_cell, writing_workbook

Answer = Callable[[str], Sequence[str | None]]
"""A function from a row's cell in the chosen column to the cells that the row gains."""


class Appended:
    """A CSV, TSV or xlsx table, with more columns worked out from one of its own."""

    def __init__(
        self, file: File, column: str, dialect: Dialect, headings: Sequence[str], answer: Answer
    ) -> None:
        def fit(cells: list[str]) -> Fit:
            return Fit.NAMED if columns_called(cells, column) else Fit.NONE

        self.file, self._answer, self._tally = file, answer, Tally()
        self._parts = find_table(file, fit, dialect, self._tally)
        self._header = self._parts[0].header.cells if self._parts else []
        self._at = column_called(self._header, column, file, "Check --column and the header.")
        self.is_workbook = self._parts[0].reading.sheet is not None
        taken = set(map(heading_key, self._header))
        self._added = [unused_heading(heading, taken, "ncbi_") for heading in headings]
        # Read through first, so that a broken row stops the run before any is written.
        self._width, self.cells = len(self._header), list[str]()
        """The cells of the chosen column."""
        for part, line in self._lines(Tally()):
            self._width = max(self._width, len(self._own(part, line)))
            self.cells.append(self._cell(line))

    @property
    def separator(self) -> str | None:
        """The separator, or None for a workbook. With one column, the file's extension decides."""
        if (found := self._parts[0].reading.separator) is None or found in SEPARATORS:
            return found
        return "," if self.file.suffix.lower() == ".csv" else "\t"

    def rows(self) -> Iterator[list[str | None]]:
        """Yield the headings and then the rows, each with its new cells."""
        yield [*self._padded(self._header), *self._added]
        for part, line in self._lines(self._tally):
            yield [*self._padded(self._own(part, line)), *self._answer(self._cell(line))]
        self._tally.log()

    def copy_text(self, target: TextIO) -> None:
        """Copy every line unchanged, with the new cells added at its end."""
        (part,), separator = self._parts, str(self.separator)
        source, number = read_lines(self.file), 1
        lines = part.reading.lines(blank=True)
        line = next(lines)
        for following in chain(lines, [None]):
            raw = "".join(islice(source, following and following.number - number))
            body = raw.rstrip("\r\n")
            end = raw[len(body) :] or "\n"
            if added := self._gained(part, line):
                if (missing := self._width - len(line.cells)) < 0:  # those cells are empty
                    body = body.rsplit(separator, -missing)[0]
                body += separator * (missing + 1 if missing > 0 else 1) + _joined(added, separator)
            target.write(body + end)
            if following:
                line, number = following, following.number

    def copy_workbook(self, target: Path) -> None:
        """Copy the workbook with the new cells, keeping its sheets, types, styles and formulas."""
        from openpyxl import load_workbook

        book = load_workbook(str(self.file), rich_text=True)
        for part in self._parts:
            sheet = book[str(part.reading.sheet)]
            merged = (cells.max_col for cells in sheet.merged_cells.ranges)
            first = max([self._width, *merged]) + 1
            for line in part.reading.lines():
                for column, value in enumerate(self._gained(part, line), first):
                    if value:
                        cell = sheet.cell(line.number, column, value)
                        cell.data_type, cell.number_format = "s", "@"
        with writing_workbook(target):
            book.save(target)

    def _lines(self, tally: Tally) -> Iterator[tuple[Part, Line]]:
        return ((part, line) for part in self._parts for line in part.rows(tally))

    def _gained(self, part: Part, line: Line) -> Sequence[str | None]:
        if not line.filled or (line.number < part.header.number and not part.continued):
            return ()
        return self._added if line.cells == self._header else self._answer(self._cell(line))

    def _own(self, part: Part, line: Line) -> list[str]:
        """Return a row's own cells. It may be short, as a total is, but in text not too long."""
        if not self.is_workbook and len(line.cells) > len(self._header):
            return fitted(part.reading, line, self._header)
        last = max(at for at, cell in enumerate(line.cells) if cell.strip())
        return line.cells[: max(last + 1, len(self._header))]

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self._width - len(cells))

    def _cell(self, line: Line) -> str:
        return repaired(line.cells[self._at]) if self._at < len(line.cells) else ""


def _joined(cells: Sequence[str | None], separator: str) -> str:
    csv.writer(line := io.StringIO(), delimiter=separator).writerow(map(csv_cell, cells))
    return line.getvalue().rstrip("\r\n")
