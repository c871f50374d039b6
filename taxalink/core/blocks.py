"""Cut a note into prose and tables for display, and into pieces at its mentions' edges."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple

Kind = Literal["prose", "aligned", "cells"]
"""A table is `aligned` if it needs a fixed-width font, and has `cells` if tabs separate them."""
_Range = tuple[int, int]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_CELL = re.compile(r"(?:^|(?<=\t))[^\t\r\n]*")
_TAB_BETWEEN = re.compile(r"\S *\t")
# Two spaces after a full stop are a typist's habit, and no gap between columns.
_GAP = re.compile(r"[^\s.] {2,}\S|\S {3,}\S|\|")
_RULE = re.compile(r"\s*[-=+_][-=+_ ]{2,}\s*")
_LONGEST_ROW = 160  # A longer line with a gap in it is a paragraph.


class Piece(NamedTuple):
    """A stretch of text with no mention's edge inside it."""

    text: str
    over: list[int]
    """The positions of the mentions that cover it, innermost first."""
    ending: list[int]
    """The positions of those that end with it."""


class Block(NamedTuple):
    kind: Kind
    rows: list[list[list[Piece]]]
    """The pieces of each cell of each row. Only a block of `cells` has more than one cell."""


def blocks(text: str, mentions: Sequence[Any]) -> Iterator[Block]:
    """Yield the text in order. A block of cells leaves out its tabs and line ends."""
    layout = list(_layout(text))
    edges = {edge for _, rows in layout for row in rows for cell in row for edge in cell}
    starting: dict[int, list[int]] = {edge: [] for edge in edges}
    for number, mention in enumerate(mentions):
        starting.setdefault(mention.start, []).append(number)
        starting.setdefault(mention.end, [])
    pieces: dict[int, Piece] = {}
    over: list[int] = []
    for start, end in pairwise(sorted(starting)):
        over = [n for n in over + starting[start] if mentions[n].end > start]
        over.sort(key=lambda n: len(mentions[n].text))
        pieces[start] = Piece(text[start:end], over, [n for n in over if mentions[n].end == end])

    def between(start: int, end: int) -> Iterator[Piece]:
        while start < end:
            yield pieces[start]
            start += len(pieces[start].text)

    for kind, rows in layout:
        yield Block(kind, [[list(between(*cell)) for cell in row] for row in rows])


def _layout(text: str) -> Iterator[tuple[Kind, list[list[_Range]]]]:
    done = 0
    for may_be_table, run in groupby(_LINE.finditer(text), lambda line: _may_be_row(line[0])):
        lines = list(run)
        if not may_be_table or (kind := _kind([line[0] for line in lines])) == "prose":
            continue
        start, end = lines[0].start(), lines[-1].end()
        if done < start:
            yield "prose", [[(done, start)]]
        yield kind, list(map(_cells, lines)) if kind == "cells" else [[(start, end)]]
        done = end
    if done < len(text):
        yield "prose", [[(done, len(text))]]


def _may_be_row(line: str) -> bool:
    if "\t" in line:
        return True
    return len(line) <= _LONGEST_ROW and bool(_GAP.search(line) or _RULE.fullmatch(line))


def _kind(lines: Sequence[str]) -> Kind:
    if len(lines) < 2 or not any(_TAB_BETWEEN.search(line) or _GAP.search(line) for line in lines):
        return "prose"
    tabs = {line.count("\t") for line in lines}
    # In uneven rows, repeated tabs are padding up to a tab stop rather than empty cells.
    padded = len(tabs) > 1 and any("\t\t" in line for line in lines)
    if 0 in tabs or padded:
        return "aligned"
    return "cells" if any(map(_TAB_BETWEEN.search, lines)) else "prose"


def _cells(line: re.Match[str]) -> list[_Range]:
    at = line.start()
    return [(at + cell.start(), at + cell.end()) for cell in _CELL.finditer(line[0])]
