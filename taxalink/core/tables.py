"""The tables in a text: lines whose cells are parted by tabs, bars, semicolons or aligned spaces.

Word, HTML and RTF tables reach this module as lines with tabs. It knows no language, and says only
where each cell is. `clinical/lab/` decides which cells are headings, and what they mean.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import groupby, pairwise, takewhile
from operator import itemgetter
from typing import NamedTuple

from taxalink.core.tokens import Tokens

_BARS = "|│┃║¦"
BAR = f"[{_BARS}]"
"""A pattern for a vertical bar of any kind."""
_SIGNS = (*_BARS, "\t", "  ", " \xa0", "\xa0 ", "\xa0\xa0", "...", "…")
_SEMICOLON = re.compile(r";\S")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_RULED = re.compile(rf"[\s{_BARS}:+]*+(?:[-=_─━═┌┐└┘├┤┬┴┼╔╗╚╝╠╣╦╩╬*~][\s{_BARS}:+]*+){{4,}}+")
# Dots that lead to a value.
_LEADER = r"\.{4,}+|…{2,}+|(?<= )(?:\.{3}|…)(?= )|(?:\. ){3,}+\.?|_{3,}+"
_GAP = re.compile(rf"(?:[ \xa0]?(?:{_LEADER}):?|[ \xa0]{{2}})[ \xa0]*+")
_WIDE_GAP = 3  # spaces; two may be a slip or follow a full stop
_FEW_WORDS = 5
_MOST_BETWEEN = 2  # lines with no cells that a table may hold, such as a blank and a subheading
_LONGEST_ROW = 2000  # characters


class Border(Enum):
    TAB = re.compile("\t")
    BAR = re.compile(BAR)
    SEMICOLON = re.compile(";")
    SPACES = _GAP


class Cell(NamedTuple):
    """A cell that is not empty."""

    tokens: range
    left: int
    right: int
    """Its extent across the line: in characters if it is aligned, and otherwise in cells."""


class TableRow(NamedTuple):
    table: int
    """Rows with the same number belong to one table, and their extents can be compared."""
    aligned: bool
    cells: list[Cell]

    @property
    def tokens(self) -> range:
        return range(self.cells[0].tokens.start, self.cells[-1].tokens.stop)


class _Piece(NamedTuple):
    """A cell as character offsets, before it is mapped to tokens."""

    start: int
    end: int
    left: int
    right: int


class Table(NamedTuple):
    border: Border
    start: int
    end: int
    """The offsets of its first line's start and its last line's end."""
    aligned: bool
    """Whether its columns are found by their position on the line, or else by counting cells."""
    rows: list[list[_Piece]]


class _Line(NamedTuple):
    number: int
    start: int
    text: str


def tables(text: str) -> Iterator[Table]:
    """Yield the text's tables, in order."""
    if not _has_a_border(text):
        return
    found = (match for match in _LINE.finditer(text) if not _RULED.fullmatch(match[0]))
    lines = [_Line(n, match.start(), match[0].rstrip("\r\n")) for n, match in enumerate(found)]
    for _, members in groupby(_numbered(lines), key=itemgetter(0)):
        _, borders, own = zip(*members, strict=True)
        yield Table(
            borders[0], own[0].start, own[-1].start + len(own[-1].text), *_split(own, borders[0])
        )


def table_rows(text: str, tokens: Tokens, ends_a_name: Callable[[int], bool]) -> list[TableRow]:
    """Return the rows of all the text's tables, with the tokens of their cells.

    Spaces make no border before a token that `ends_a_name`, since justified prose has wide gaps.
    """
    rows = []
    for number, table in enumerate(tables(text)):
        for pieces in table.rows:
            cells: list[Cell] = []
            for piece in pieces:
                if not (own := tokens.touching(piece.start, piece.end)):
                    continue
                if cells and table.border == Border.SPACES and ends_a_name(own.start):
                    name = cells.pop()
                    cells.append(Cell(range(name.tokens.start, own.stop), name.left, piece.right))
                else:
                    cells.append(Cell(own, piece.left, piece.right))
            if cells:
                rows.append(TableRow(number, table.aligned, cells))
    return rows


def borders(rows: Sequence[TableRow]) -> list[int]:
    """Return the tokens at which a cell begins or ends, in order.

    One aligned line by itself may be wrapped prose with a double space, so its ends are no borders.
    """
    sizes, edges = Counter(row.table for row in rows), set[int]()
    for row in rows:
        own = [edge for cell in row.cells for edge in (cell.tokens.start, cell.tokens.stop)]
        edges.update(own[1:-1] if row.aligned and sizes[row.table] == 1 else own)
    return sorted(edges)


def _has_a_border(text: str) -> bool:
    """Return whether the text may have a cell border. This is several times as fast as a regex."""
    return any(map(text.__contains__, _SIGNS)) or bool(_SEMICOLON.search(text))


def _numbered(lines: Sequence[_Line]) -> Iterator[tuple[int, Border, _Line]]:
    """Yield each line that has cells, with its table's number and its kind of border."""
    table, last, last_border = 0, 0, None
    for line in lines:
        near = [
            *lines[max(0, line.number - 2) : line.number],
            *lines[line.number + 1 : line.number + 3],
        ]
        continues = line.number - last <= _MOST_BETWEEN + 1
        if border := _border(line, near, last_border if line.number == last + 1 else None):
            table += border != last_border or not continues
            last, last_border = line.number, border
            yield table, border, line


def _border(line: _Line, near: Sequence[_Line], above: Border | None) -> Border | None:
    text = line.text
    if len(text) > _LONGEST_ROW or not text.strip() or not _has_a_border(text):
        return None
    if Border.BAR.value.search(text):
        return Border.BAR
    if "\t" in text:
        # One indented cell is a paragraph, unless it stands under a table's column.
        several = "\t" in text.strip()
        beside = above == Border.TAB or any("\t" in other.text.strip() for other in near)
        is_cell = _is_short(text) or text.endswith("\t")
        return Border.TAB if several or (beside and is_cell) else None
    semicolons = text.count(";")
    if semicolons and "; " not in text and any(semicolons == o.text.count(";") for o in near):
        return Border.SEMICOLON
    return Border.SPACES if _is_aligned(line, near) else None


def _is_aligned(line: _Line, near: Sequence[_Line]) -> bool:
    """Tell columns from prose that happens to have two spaces in a row."""
    cells = _cells(line, Border.SPACES, aligned=True)
    if len(cells) < 2:
        return False
    texts = [line.text[cell.left : cell.right] for cell in cells]
    gaps = [after.left - before.right for before, after in pairwise(cells)]
    after_stop = any(text.endswith((".", ",", ";")) and not _is_short(text) for text in texts[:-1])
    if max(gaps) >= _WIDE_GAP and not (after_stop and max(gaps) == _WIDE_GAP):
        return max(gaps) > _WIDE_GAP or any(map(_is_short, texts))
    for other in () if all(text.endswith(".") for text in texts) else near:
        others = _cells(other, Border.SPACES, aligned=True)[1:]
        edges = {edge for cell in others for edge in (cell.left, -cell.right)}
        if all(cell.left in edges or -cell.right in edges for cell in cells[1:]):
            return True
    return all(_is_short(text) and not text.endswith(".") for text in texts)


def _is_short(text: str) -> bool:
    return len(text.split()) <= _FEW_WORDS


def _split(lines: Sequence[_Line], border: Border) -> tuple[bool, list[list[_Piece]]]:
    """Return whether the table's cells are aligned by sight, and the cells of each line."""
    aligned = border == Border.SPACES
    counted = [_cells(line, border, aligned=aligned) for line in lines]
    # People press Tab until a column lines up, so two tabs need not enclose an empty cell.
    if border == Border.TAB and len({line.text.count("\t") for line in lines}) > 1:
        seen = [_cells(line, border, aligned=True) for line in lines]
        if _count_columns(seen) < _count_columns(counted):
            return True, seen
    return aligned, counted


def _count_columns(rows: Iterable[Sequence[_Piece]]) -> int:
    return len({cell.left for cells in rows for cell in cells})


def _cells(line: _Line, border: Border, *, aligned: bool) -> list[_Piece]:
    text, cells = line.text, []
    edges = [0, *(at for gap in border.value.finditer(text) for at in gap.span()), len(text)]
    pieces = list(zip(edges[::2], edges[1::2], strict=True))
    if border == Border.BAR and not text[slice(*pieces[0])]:  # the table's own frame
        del pieces[0]
    for column, (start, end) in enumerate(pieces):
        start += len(list(takewhile(str.isspace, text[start:end])))
        if length := len(text[start:end].rstrip()):
            left = len(text[:start].expandtabs()) if aligned else column
            right = left + (length if aligned else 1)
            cells.append(_Piece(line.start + start, line.start + start + length, left, right))
    return cells
