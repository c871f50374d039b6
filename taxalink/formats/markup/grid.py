"""A table's cells as lines of text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

MOST_COLUMNS = 200  # that one merged cell may cover
_LONGEST_CELL = 200  # characters; a longer cell of several lines holds part of a page


def table_text(rows: Iterable[Sequence[str]]) -> str:
    """Return the rows as lines, with a tab between cells.

    A merged cell is given in its first place, and the other places that it covers are empty.
    """
    return "\n".join(line for row in rows for line in _row_lines(row))


def _row_lines(row: Sequence[str]) -> Iterator[str]:
    cells = [[line for line in cell.splitlines() if line.strip()] for cell in row]
    heights = [len(lines) for lines in cells if lines]
    # Tables are also used to arrange a page. Such a cell keeps its own lines and inner tables.
    arranges = any(
        lines[1:] and (len(heights) == 1 or len(cell) > _LONGEST_CELL or "\t" in cell)
        for cell, lines in zip(row, cells, strict=True)
    )
    if arranges:
        yield from (cell.strip("\n") for cell in row if cell.strip())
    elif heights and heights.count(max(heights)) > 1:  # lists side by side, read line by line
        for line in zip_longest(*cells, fillvalue=""):
            yield "\t".join(" ".join(cell.split()) for cell in line)
    else:
        yield "\t".join(map(_one_line, cells))


def _one_line(lines: Sequence[str]) -> str:
    """Join a cell's lines. One that begins with a capital is a new item, as in a list."""
    joined = ""
    for line in (" ".join(line.split()) for line in lines):
        new_item = joined and line[0].isupper() and joined[-1] not in ".,;:"
        joined += f"; {line}" if new_item else f" {line}"
    return joined.strip()
