"""Cut a note into prose and tables for display, and into pieces at its mentions' edges."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Any, Literal, NamedTuple

from taxalink.core.tables import Border, tables

Kind = Literal["prose", "aligned", "cells"]
"""A table is `aligned` if it needs a fixed-width font, and has `cells` if tabs separate them."""
_Range = tuple[int, int]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_CELL = re.compile(r"(?:^|(?<=\t))[^\t\r\n]*")


class Piece(NamedTuple):
    """A stretch of text with no mention's edge inside it."""

    text: str
    over: list[int]
    """The positions of the mentions that cover it, innermost first."""
    ending: list[int]
    """The positions of the mentions that end where it ends."""


class Block(NamedTuple):
    kind: Kind
    rows: list[list[list[Piece]]]
    """The pieces of each cell of each row. Only a block of `cells` has more than one cell."""


def blocks(text: str, mentions: Sequence[Any]) -> Iterator[Block]:
    """Yield the text's blocks in order. A block of cells leaves out its tabs and line ends."""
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
    for table in tables(text):
        if len(table.rows) < 2 or table.border == Border.SEMICOLON:
            continue
        lines = _lines(text, table.start, table.end)
        start, end = table.start, lines[-1].end()
        if done < start:
            yield "prose", [[(done, start)]]
        if table.border == Border.TAB and not table.aligned:
            yield "cells", list(map(_cells, lines))
        else:
            yield "aligned", [[(start, end)]]
        done = end
    if done < len(text):
        yield "prose", [[(done, len(text))]]


def _lines(text: str, start: int, end: int) -> list[re.Match[str]]:
    return list(takewhile(lambda line: line.start() < end, _LINE.finditer(text, start)))


def _cells(line: re.Match[str]) -> list[_Range]:
    at = line.start()
    return [(at + cell.start(), at + cell.end()) for cell in _CELL.finditer(line[0])]
