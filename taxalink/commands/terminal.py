"""The terminal: results go to stdout, progress and the library's log to stderr."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Annotated, TextIO, TypeVar

import typer
from more_itertools import chunked

from taxalink.reports.votes import MENTION_ROW
from taxalink.support.progress import tracker
from taxalink.support.spreadsheet import tsv_cell

T = TypeVar("T")

_TABLE_ROWS, _LINES_A_WRITE = 5000, 100

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    """Send the library's log and progress bars to stderr, and nowhere else, during the block."""
    log, handler = logging.getLogger("taxalink"), _Handler()
    level, propagate, token = log.level, log.propagate, tracker.set(_with_a_bar)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
        tracker.reset(token)


class _Handler(logging.Handler):
    """A log handler that looks up stderr for each message, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def _with_a_bar(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    """Yield the items, showing a progress bar if stderr is a terminal."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        items = track(items, description, total, console=Console(stderr=True), transient=True)
    yield from items


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def print_json_list(values: Iterable[object]) -> None:
    """Print the values as `print_json` prints a list, without holding them all in memory."""
    before = "["
    for batch in chunked(values, _TABLE_ROWS):
        sys.stdout.write(before + json.dumps(batch, ensure_ascii=False, indent=2)[1:-2])
        before = ","
    print("\n]" if before == "," else "[]")


def print_table(
    columns: Sequence[str],
    rows: Iterable[Iterable[object]],
    file: TextIO | None = None,
    *,
    grouped: bool = False,
) -> None:
    """Print a table that fits the terminal. `table_lines` explains the layout."""
    from rich.console import Console
    from rich.text import Text

    from taxalink.commands.table_layout import table_lines

    console = Console(file=file)
    headings, *cells = ([_cell(value) for value in row] for row in chain([columns], rows))
    lines = table_lines(console, headings, cells, grouped=grouped)
    console.print(Text("\n").join(lines), soft_wrap=True)


def print_rows(
    columns: Sequence[str], rows: Iterable[Iterable[object]], *, header: bool = False
) -> None:
    """Print a table on a terminal. Print TSV to a pipe, or if there are too many rows."""
    rows = iter(rows)
    first = list(islice(rows, _TABLE_ROWS)) if sys.stdout.isatty() else []
    if sys.stdout.isatty() and len(first) < _TABLE_ROWS:
        print_table(columns, first)
    else:
        lines = ("\t".join(map(_piped, row)) for row in chain([columns] * header, first, rows))
        for batch in chunked(lines, _LINES_A_WRITE):  # containers often unbuffer stdout
            sys.stdout.write("\n".join(batch) + "\n")


def _piped(value: object) -> str:
    text = _cell(value)
    return text if text[:1].isalnum() or text in ("", MENTION_ROW) else tsv_cell(text)


def _cell(value: object) -> str:
    if isinstance(value, str) and value.isprintable():
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    # A tab would shift the row, and an escape character would command the terminal.
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", str(value))
