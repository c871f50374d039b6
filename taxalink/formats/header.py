"""Finding a table in a file: its sheet or separator, its header, and the rows under that."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from taxalink.formats.sheets import BrokenQuotesError, Dialect, Line, Reading, readings, same_kind
from taxalink.formats.tally import Tally
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import File

MOST_TITLE_ROWS = 50
_PREAMBLE = re.compile(r"sep=.?$|# ")  # Excel's hint, and a comment


class Fit(IntEnum):
    """How well a row serves as the header."""

    NONE = 0
    POSSIBLE = 1
    """It has a heading's words, but a row of data might too."""
    SURE = 2
    NAMED = 3
    """It has the heading that the user gave."""


class UnclearHeaderError(TaxalinkError):
    """The header row is ambiguous. The message gives the cause; the caller adds the remedy."""


@dataclass(frozen=True)
class Part:
    """A table, or the part of it that is on one sheet."""

    reading: Reading
    header: Line
    continued: bool = False
    """Whether the header is on an earlier sheet."""

    def rows(self, tally: Tally) -> Iterator[Line]:
        """Yield the rows under the header, and count the lines that are left out."""
        headings = sorted(self.header.cells)
        for line in self.reading.lines():
            if not self.continued and line.number < self.header.number:
                tally.add("Lines left out above the header", self.reading.place(line))
            elif line.cells != self.header.cells:
                if sorted(line.cells) == headings:
                    raise TaxalinkError(
                        f"{self.reading.place(line)}: this repeats the header in another order. "
                        "Save each export by itself."
                    )
                yield line
            elif line.number != self.header.number:
                tally.add("Repeats of the header left out", self.reading.place(line))


def find_table(
    file: File, fit: Callable[[list[str]], Fit], dialect: Dialect, tally: Tally
) -> list[Part]:
    """Return the parts of the file's table in order, or none if no row fits as the header."""
    ways = readings(file, dialect)
    tops = [_top(reading) for reading in ways]
    found = [_candidates(top, fit) for top in tops]
    if ways[0].sheet is None:
        best = _best([(way, c) for way, each in zip(ways, found, strict=True) for c in each])
        parts = [best] if best else []
    else:
        parts = _by_sheet(ways, tops, found, tally)
    if not parts and (lines := [line for c in found for line, _, _ in c]):
        raise UnclearHeaderError(
            f"{file}: line {min(line.number for line in lines)} could be the header, but the lines "
            "above it look like rows too."
        )
    return parts


_Candidate = tuple[Line, Fit, bool]
"""A possible header, how well it fits, and whether only a title is above it."""


def _top(reading: Reading) -> list[Line]:
    lines: list[Line] = []
    with suppress(BrokenQuotesError):  # a wrong separator; a real fault is raised again later
        lines.extend(islice(reading.lines(), MOST_TITLE_ROWS))
    return lines


def _candidates(top: Sequence[Line], fit: Callable[[list[str]], Fit]) -> list[_Candidate]:
    found: list[_Candidate] = []
    for at, line in enumerate(top):
        if fitness := fit(line.cells):
            rows = [above for above in top[:at] if above.filled >= line.filled]
            if fitness == Fit.NAMED:  # only an earlier row with that heading can compete
                rows = rows if found else []
            elif fitness == Fit.SURE and line.filled > 1:  # a title may then be as wide as it
                below = top[at + 1 : at + 2]
                rows = [row for row in rows if below and same_kind([row.cells, below[0].cells])]
            elif fitness == Fit.SURE and rows and rows[-1].number < line.number - 1:
                rows = []  # an empty line sets the title apart
            rows = [row for row in rows if not _PREAMBLE.match(row.cells[0])]
            found.append((line, fitness, not rows))
    return found


def _best(found: Sequence[tuple[Reading, _Candidate]]) -> Part | None:
    usable = [(reading, line, fitness) for reading, (line, fitness, titled) in found if titled]
    usable = [each for each in usable if each[2] >= Fit.SURE] or usable
    if not usable:
        return None
    first = min(line.number for _, line, _ in usable)
    rivals = {line.number for _, line, _ in usable} - {first}
    if usable[0][2] < Fit.SURE and rivals:
        raise UnclearHeaderError(
            f"{usable[0][0].file}: line {first} and line {min(rivals)} could each be the header."
        )
    widest = max(usable, key=lambda each: (each[1].filled, -each[1].number, len(each[1].cells)))
    return Part(*widest[:2])


def _by_sheet(
    sheets: Sequence[Reading],
    tops: Sequence[list[Line]],
    found: Sequence[list[_Candidate]],
    tally: Tally,
) -> list[Part]:
    """Return the sheets with the same header, and the headerless sheets that continue them."""
    parts: list[Part] = []
    sample: list[Line] = []
    for sheet, top, candidates in zip(sheets, tops, found, strict=True):
        if part := _best([(sheet, candidate) for candidate in candidates]):
            if parts and part.header.cells != parts[0].header.cells:
                raise TaxalinkError(
                    f"{sheet.file}: several sheets hold such a table, with different headers. "
                    "Save each by itself, or choose one of notes with --sheet."
                )
            parts.append(part)
            sample = [line for line in top if line.number > part.header.number][:1] or sample
        elif top and sample and top[0].filled > 1 and same_kind([top[0].cells, sample[0].cells]):
            parts.append(Part(sheet, parts[0].header, continued=True))
            tally.add("Sheets with no header, read under the one before", sheet.place())
        elif sample and any(_may_be_a_note(line, sample[0]) for line in top):
            raise TaxalinkError(
                f"{sheet.place()}: this may hold notes too, under other headings. Choose a sheet "
                "with --sheet, and its column with --text-column."
            )
        elif top:
            tally.add("Sheets left out, with no such table", sheet.place())
    return parts


def _may_be_a_note(line: Line, known: Line) -> bool:
    """Return whether a line has an id like the known row's, and as many cells or some prose."""
    prose = any(len(cell.split()) > 3 for cell in line.cells)
    return (prose or line.filled == known.filled) and same_kind([line.cells, known.cells])
