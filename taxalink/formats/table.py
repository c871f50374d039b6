"""Reading TSV, CSV and xlsx tables with a header, so that every error can name its line."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

from taxalink.core.tokens import name_key
from taxalink.formats.extraction import repaired
from taxalink.formats.header import Fit, Part, find_table
from taxalink.formats.sheets import BrokenQuotesError, Dialect, Line, Reading, readings
from taxalink.formats.tally import Tally
from taxalink.formats.workbook import NoValue, cell_text
from taxalink.support.errors import TaxalinkError
from taxalink.support.spreadsheet import unguarded

Headings = Mapping[str, Sequence[str]]
"""The columns that a header must have, each with its possible headings, the best first."""

_NOT_RESULTS = " If this holds notes, run 'annotate' first, and give what that writes."
_BY_NOTE: Headings = {"filename": ("filename",)}
_WHOLE = re.compile(r"([0-9]{1,18})(?:[.,]0)?")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]{1,18})?[eE]\+?[01]?[0-9]")


@dataclass(frozen=True)
class Row:
    place: str
    """For messages: the file and the line."""
    cells: dict[str, str] = field(repr=False)
    overflows: bool = False

    def __getitem__(self, column: str) -> str:
        return self.cells.get(heading_key(column), "")

    def error(self, problem: str) -> TaxalinkError:
        return TaxalinkError(f"{self.place}: {problem}")


@dataclass(frozen=True)
class Table:
    path: Path | str
    headings: Mapping[str, type]
    """The headings as written, each with the type that its cells had before they became text."""
    rows: tuple[Row, ...]
    unguard: Callable[[str], str] = str
    """A function that removes the apostrophes that kept a cell from being a formula."""

    @classmethod
    def of(
        cls, path: Path | str, headings: Mapping[str, type], rows: Iterable[Iterable[object]]
    ) -> Self:
        """Return a table of typed cells, such as those of Parquet or a DataFrame."""
        return cls(path, headings, tuple(typed_rows(path, headings, rows)))

    def has(self, column: str) -> bool:
        return heading_key(column) in map(heading_key, self.headings)

    def require(self, columns: Iterable[str]) -> None:
        if missing := [column for column in columns if not self.has(column)]:
            raise TaxalinkError(
                f"{self.path}: the header lacks {', '.join(missing)}. Add the missing columns."
                + _NOT_RESULTS * ("off0" in missing)
            )


def typed_rows(
    path: Path | str, headings: Iterable[str], rows: Iterable[Iterable[object]]
) -> Iterator[Row]:
    keys = list(map(heading_key, headings))
    for number, row in enumerate(rows, 1):
        yield Row(f"{path}, row {number}", dict(zip(keys, map(cell_text, row), strict=True)))


def read_table(path: Path, headings: Headings = _BY_NOTE, **keywords: Any) -> Table:
    """Read a whole table. `open_table` explains the arguments."""
    table, rows = open_table(path, headings, **keywords)
    return replace(table, rows=tuple(rows))


def open_table(
    path: Path,
    headings: Headings = _BY_NOTE,
    *,
    headless: Callable[[list[str]], tuple[str, ...]] = lambda cells: (),
    ragged: bool = False,
    quiet: bool = False,
    lacking: str = "",
) -> tuple[Table, Iterator[Row]]:
    """Return a table without its rows, and the rows as a stream.

    The header is the first line with all of `headings`. If there is none, `headless` may name the
    columns from the first row. Unless `ragged`, a row must fit the header and have a value under
    the first of `headings`. Unless `quiet`, the lines that were left out are logged.
    `lacking` is the message for a table with no such header.
    """
    tally = Tally()

    def fit(cells: list[str]) -> Fit:
        return Fit.SURE if _header(cells, headings) else Fit.NONE

    if parts := find_table(path, fit, Dialect(), tally):
        columns = _header(parts[0].header.cells, headings)
    else:
        parts, columns = _headless(path, headless)
    if not parts and lacking:
        raise TaxalinkError(f"{path}: {lacking}")
    if not parts:
        wanted = " and ".join(f"'{column}'" for column in headings)
        raise TaxalinkError(
            f"{path}: no header with {wanted}. Save it as TSV, CSV or xlsx, with the columns' "
            f"names on top.{_NOT_RESULTS * (headings is _BY_NOTE)}"
        )
    named = [column for column in columns if column]
    if len(set(named)) < len(named):
        raise TaxalinkError(f"{path}: the header repeats a column. Keep one of each.")

    def rows() -> Iterator[Row]:
        for reading, line in ((part.reading, line) for part in parts for line in part.rows(tally)):
            cells = line.cells if ragged else fitted(reading, line, columns)
            cells = ["" if isinstance(cell, NoValue) else repaired(cell.strip()) for cell in cells]
            overflows = any(cells[len(columns) :]) and reading.sheet is None
            row = Row(
                f"{path}, line {line.number}", dict(zip(columns, cells, strict=False)), overflows
            )
            if not ragged and not row[first := next(iter(headings))]:
                raise row.error(f"the {first} is empty. Fill it in.")
            yield row
        if not quiet:
            tally.log()

    written = zip(parts[0].header.cells or columns, columns, strict=True)
    found = {
        repaired(cell.strip()) if heading_key(cell) == key else key: str for cell, key in written
    }
    return Table(path, found, (), partial(unguarded, path=path)), rows()


def fitted(reading: Reading, line: Line, header: Sequence[str]) -> list[str]:
    """Return one cell for each column. In a text file, a row of another length is an error."""
    cells = line.cells
    odd = "".join([*cells[len(header) :], *header[len(cells) :]]).strip()
    if odd and reading.sheet is None:
        raise TaxalinkError(
            f"{reading.place(line)}: {len(cells)} cells where the header has {len(header)}. "
            "Correct that row; a cell with a separator or a line break needs quotation marks."
        )
    return cells[: len(header)] + [""] * (len(header) - len(cells))


def whole_number(cell: str) -> int | None:
    """Parse a whole number, or return None. Accept 12.0, and 1.20E+01 if no digit was lost."""
    if _SCIENTIFIC.fullmatch(cell):
        number = Decimal(cell.replace(",", "."))
        exact = number == int(number) and int(number.as_tuple().exponent) <= 0
        return int(number) if exact else None
    return int(whole[1]) if (whole := _WHOLE.fullmatch(cell)) else None


@lru_cache(1000)
def heading_key(heading: str) -> str:
    """Return a heading folded and without spaces, for comparison."""
    return name_key(repaired(heading[:200])).replace(" ", "")


def unused_heading(heading: str, taken: Container[str], prefix: str) -> str:
    """Return the heading, prefixed as often as it takes for its key not to be `taken`."""
    while heading_key(heading) in taken:
        heading = prefix + heading
    return heading


def _headless(
    path: Path, columns_of: Callable[[list[str]], tuple[str, ...]]
) -> tuple[list[Part], tuple[str, ...]]:
    """Return the parts of a table with no header, and the columns that its first row implies."""
    found: dict[Reading, tuple[str, ...]] = {}
    for reading in readings(path, Dialect()):
        with suppress(BrokenQuotesError):  # by the wrong separator
            for line in islice(reading.lines(), 1):
                if columns := columns_of([cell.strip() for cell in line.cells]):
                    found[reading] = columns
    first = next(iter(found.values()), ())
    parts = [Part(r, Line(0, []), continued=True) for r, same in found.items() if same == first]
    return parts if parts and parts[0].reading.sheet else parts[:1], first


def _header(cells: list[str], headings: Headings) -> tuple[str, ...]:
    """Return the folded column names if this row has every heading, and otherwise ()."""
    keys = list(map(heading_key, cells))
    for column, spellings in headings.items():
        if not (found := next((key for key in map(heading_key, spellings) if key in keys), None)):
            return ()
        keys = [column if key == found else key for key in keys]
    return tuple(keys)
