"""Tables with a header, as TSV, CSV or xlsx, read so that every fault can name its line."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from taxalink.corpus.sheets import WORKBOOKS, BrokenQuotesError, Line, readings
from taxalink.corpus.tokens import name_key
from taxalink.errors import TaxalinkError

Headings = Mapping[str, Sequence[str]]
"""The columns that make a header, each with its folded headings, the surest first."""

_BY_NOTE: Headings = {"filename": ("filename",)}
_WHOLE = re.compile(r"([0-9]{1,18})(?:[.,]0)?")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]{1,18})?[eE]\+?[01]?[0-9]")
MOST_TITLE_ROWS = 50
SEVERAL_SHEETS = "several sheets hold such a table. Save each by itself."


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str] = field(repr=False)
    overflows: bool = False

    def __getitem__(self, column: str) -> str:
        return self.cells.get(_key(column), "")

    def error(self, problem: str) -> TaxalinkError:
        return TaxalinkError(f"{self.path}, line {self.line}: {problem}")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def has(self, column: str) -> bool:
        return _key(column) in self.columns

    def require(self, columns: Iterable[str]) -> None:
        if missing := [column for column in columns if not self.has(column)]:
            raise TaxalinkError(
                f"{self.path}: the header lacks {', '.join(missing)}. Add the missing columns."
            )


def read_table(
    path: Path,
    headings: Headings = _BY_NOTE,
    *,
    headless: Callable[[list[str]], tuple[str, ...]] = lambda cells: (),
    ragged: bool = False,
) -> Table:
    """Read the rows under the header, which is the first line with all of `headings`.

    If there is none, `headless` may name the columns from the first row. Unless `ragged`, a row
    must fit the header and fill its first heading.
    """
    found = list(_headed(path, headings, lambda cells: _header(cells, headings), MOST_TITLE_ROWS))
    found = found or list(_headed(path, {}, headless, 1))
    if not found:
        wanted = " and ".join(f"'{column}'" for column in headings)
        raise TaxalinkError(
            f"{path}: no header with {wanted}. Save it as TSV, CSV or xlsx, with the columns' "
            "names on top."
        )
    if len(found) > 1 and path.suffix.lower() in WORKBOOKS:
        raise TaxalinkError(f"{path}: {SEVERAL_SHEETS}")
    columns, lines = max(found, key=lambda reading: len(reading[0]))
    named = [column for column in columns if column]
    if len(set(named)) < len(named):
        raise TaxalinkError(f"{path}: the header repeats a column. Keep one of each.")
    rows = []
    for line in lines:
        cells = [cell.strip() for cell in (line.cells if ragged else fitted(path, line, columns))]
        overflows = any(cells[len(columns) :]) and path.suffix.lower() not in WORKBOOKS
        row = Row(path, line.number, dict(zip(columns, cells, strict=False)), overflows)
        if not ragged and not row[first := next(iter(headings))]:
            raise row.error(f"the {first} is empty. Fill it in.")
        rows.append(row)
    return Table(path, columns, tuple(rows))


def fitted(path: Path, line: Line, header: Sequence[str]) -> list[str]:
    """A cell for each column. In text, a row of another length was cut in the wrong places."""
    cells = line.cells
    odd = "".join([*cells[len(header) :], *header[len(cells) :]]).strip()
    if odd and path.suffix.lower() not in WORKBOOKS:
        raise TaxalinkError(
            f"{path}, line {line.number}: {len(cells)} cells where the header has {len(header)}. "
            "Mend that row; a cell with a separator or a line break needs quotation marks."
        )
    return cells[: len(header)] + [""] * (len(header) - len(cells))


def whole_number(cell: str) -> int | None:
    """As pandas and spreadsheets save one too: 12.0, or 1.20E+01 if no digit was lost."""
    if _SCIENTIFIC.fullmatch(cell):
        number = Decimal(cell.replace(",", "."))
        exact = number == int(number) and int(number.as_tuple().exponent) <= 0
        return int(number) if exact else None
    return int(whole[1]) if (whole := _WHOLE.fullmatch(cell)) else None


@lru_cache(1000)
def _key(heading: str) -> str:
    return name_key(heading).replace(" ", "")


def _headed(
    path: Path, headings: Headings, columns_of: Callable[[list[str]], tuple[str, ...]], within: int
) -> Iterator[tuple[tuple[str, ...], Iterator[Line]]]:
    """Each reading that has columns, with its rows. With no `headings`, the first is data."""
    for lines in readings(path):
        with suppress(BrokenQuotesError):  # by the wrong separator
            for line in islice(lines, within):
                if columns := columns_of([cell.strip() for cell in line.cells]):
                    yield columns, lines if headings else chain([line], lines)
                    break


def _header(cells: list[str], headings: Headings) -> tuple[str, ...]:
    """The folded column names, if this row has every heading."""
    keys = list(map(_key, cells))
    for column, spellings in headings.items():
        if not (found := next((key for key in map(_key, spellings) if key in keys), None)):
            return ()
        keys = [column if key == found else key for key in keys]
    return tuple(keys)
