"""A laboratory printout, saved as plain text, as Word and as HTML.

A printout is a list of blocks. A block is a line, or a table with a `style` and `rows`. A cell is
a string, or has a `text` and is merged `across` columns or `down` rows.
"""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import docx


class Cell(NamedTuple):
    text: str
    across: int = 1
    down: int = 1


def save(blocks: Sequence[Any], path: Path) -> None:
    """Write the printout in the format that the path's suffix names."""
    if path.suffix == ".docx":
        _word(blocks).save(str(path))
    else:
        lines = _html_lines(blocks) if path.suffix == ".html" else _text_lines(blocks)
        path.write_text("\n".join(lines) + "\n", "utf-8")


def _grid(table: Any) -> list[list[Cell | None]]:
    """Return the table's rows, with None in each place that a merged cell covers."""
    placed: dict[tuple[int, int], Cell | None] = {}
    for row, cells in enumerate(table["rows"]):
        column = 0
        for given in cells:
            cell = Cell(given) if isinstance(given, str) else Cell(**given)
            while (row, column) in placed:
                column += 1
            for below in range(cell.down):
                placed |= {(row + below, column + right): None for right in range(cell.across)}
            placed[row, column] = cell
    width = 1 + max(column for _, column in placed)
    rows = range(len(table["rows"]))
    return [[placed.get((row, column), Cell("")) for column in range(width)] for row in rows]


def _text_lines(blocks: Sequence[Any]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, str):
            yield block
            continue
        rows = [[cell.text if cell else "" for cell in row] for row in _grid(block)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            padded = [text.ljust(width) for text, width in zip(row, widths, strict=True)]
            yield {
                "tabs": "\t".join(row),
                "aligned": "  ".join(padded).rstrip(),
                "bars": f"| {' | '.join(padded)} |",
            }[block["style"]]


def _html_lines(blocks: Sequence[Any]) -> Iterator[str]:
    yield "<html><body>"
    for block in blocks:
        if isinstance(block, str):
            yield f'<p style="white-space:pre">{escape(block) or "&nbsp;"}</p>'
            continue
        yield "<table>"
        for row in _grid(block):
            cells = (
                f'<td colspan="{cell.across}" rowspan="{cell.down}">{escape(cell.text)}</td>'
                for cell in filter(None, row)
            )
            yield f"<tr>{''.join(cells)}</tr>"
        yield "</table>"
    yield "</body></html>"


def _word(blocks: Sequence[Any]) -> Any:
    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
            continue
        grid = _grid(block)
        table = document.add_table(len(grid), len(grid[0]))
        for row, cells in enumerate(grid):
            for column, cell in enumerate(cells):
                if cell:
                    last = table.cell(row + cell.down - 1, column + cell.across - 1)
                    table.cell(row, column).merge(last).text = cell.text
    return document
