"""Fit a table to the width of a terminal without breaking a word."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

Row = Sequence[str]

_GAP = "  "
_INDENT = "    "
_NARROWEST = 16  # A column of phrases is hard to read in fewer characters.
_LONGEST_WORD = 32  # Anything longer is a path or a digest, which may be folded.
_JOINED_VALUES = re.compile(rf"\S{{{_LONGEST_WORD + 1},}}")


def table_lines(
    console: Console, headings: Row, rows: Sequence[Row], *, grouped: bool = False
) -> Iterator[Text]:
    """Yield the lines of a table that fits the console.

    Cells wrap between words. Columns that still do not fit go under each row as `name: value`,
    or into a second table if they hold only figures. If the table is `grouped` and too wide,
    its first column becomes a title above each group of rows.
    """
    rows = [[_breakable(cell) for cell in row] for row in rows]
    groups: list[tuple[str, Sequence[Row]]] = [("", rows)]
    whole = (max(map(cell_len, column)) for column in zip(headings, *rows, strict=True))
    if grouped and _total(list(whole)) > console.width:
        groups = [(key, [row[1:] for row in same]) for key, same in groupby(rows, itemgetter(0))]
        headings, rows = headings[1:], [row[1:] for row in rows]
    widths = _widths(headings, rows, console.width)
    shown = len(widths)
    left_over = (cell for row in rows for cell in row[shown:])
    in_two = 1 < shown < len(headings) and not grouped and not any(map(_has_letters, left_over))
    yield from (Text(line, "bold") for line in _row_lines(console, headings, widths))
    for title, members in groups:
        if title:
            yield from (Text(line, "bold") for line in ("", *_wrap(console, title, console.width)))
        for row in members:
            yield from map(Text, _row_lines(console, row, widths))
            if not in_two:
                yield from map(Text, _detail_lines(console, headings[shown:], row[shown:]))
    if in_two:
        yield Text()
        rest = [[row[0], *row[shown:]] for row in (headings, *rows)]
        yield from table_lines(console, rest[0], rest[1:])


def _widths(headings: Row, rows: Sequence[Row], room: int) -> list[int]:
    """Return a width for each of the leading columns that fit."""
    widths: list[int] = []
    lengths: list[list[int]] = []
    for heading, *cells in zip(headings, *rows, strict=True):
        widest = max(map(cell_len, cells), default=0)
        words = {word for cell in (heading, *cells) for word in cell.split()}
        longest_word = min(max(map(cell_len, words), default=1), _LONGEST_WORD)
        needed = max(longest_word, min(widest, _NARROWEST))
        if widths and _total([*widths, needed]) > room:
            break
        widths.append(min(needed, room))
        lengths.append(sorted(map(cell_len, (heading, *cells))))
    # Each spare character goes to the column in which the most cells still wrap.
    for _ in range(room - _total(widths)):
        wrapping = [len(each) - bisect(each, w) for each, w in zip(lengths, widths, strict=True)]
        if any(wrapping):
            widths[wrapping.index(max(wrapping))] += 1
    return widths


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _row_lines(console: Console, row: Row, widths: Sequence[int]) -> Iterator[str]:
    cells = [_wrap(console, cell, width) for cell, width in zip(row, widths, strict=False)]
    for number in range(max(map(len, cells), default=0)):
        parts = (lines[number] if number < len(lines) else "" for lines in cells)
        padded = (p + " " * (width - cell_len(p)) for p, width in zip(parts, widths, strict=True))
        yield _GAP.join(padded).rstrip()


def _detail_lines(console: Console, headings: Row, cells: Row) -> Iterator[str]:
    """Yield the filled cells as `name: value`, with as many on each line as fit."""
    room, lines = max(1, console.width - len(_INDENT)), list[str]()
    for pair in (f"{name}: {cell}" for name, cell in zip(headings, cells, strict=True) if cell):
        if lines and cell_len(lines[-1] + _GAP + pair) <= room:
            lines[-1] += _GAP + pair
        else:
            lines += _wrap(console, pair, room)
    return (_INDENT + line for line in lines)


def _wrap(console: Console, text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]


def _breakable(cell: str) -> str:
    """Put spaces into a long list such as `oxacillin=R+vancomycin=S`, so that it can wrap."""
    return _JOINED_VALUES.sub(lambda run: re.sub(r"([+;|])(?=\w)", r"\1 ", run[0]), cell)


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))
