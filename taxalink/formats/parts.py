"""A large file of results, read a few hundred notes at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from more_itertools import chunked

from taxalink.formats.jsonl import jsonl_records, results_of_records
from taxalink.formats.notes import note_name
from taxalink.formats.reading import MentionSource, read_mentions
from taxalink.formats.results import NOTES_A_PART, Results
from taxalink.formats.source import JSON_LINES, PARQUET
from taxalink.formats.submission import table_results
from taxalink.formats.table import open_table
from taxalink.formats.tools.exports import tool_of

T = TypeVar("T")

_LARGE = 100_000  # bytes


class NotInPartsError(Exception):
    """A sign that the file must be read whole, as when a note's rows are not together."""


class Parts:
    """Results in parts of whole notes, all with one layout. Call `survey` before iterating."""

    def __init__(self, source: MentionSource, **keywords: bool) -> None:
        """Open nothing yet. The keywords are passed to `read_mentions`."""
        self._source, self._keywords = source, keywords
        self._whole: list[Results] = []

    def survey(self, look: Callable[[Iterable[Results]], T]) -> T:
        """Return `look(parts)`. If the file cannot be read in parts, repeat that on the whole."""
        try:
            return look(_checked(self._read()))
        except NotInPartsError:
            self._whole = [read_mentions(self._source, **self._keywords)]
        return look(self._whole)

    def __iter__(self) -> Iterator[Results]:
        return iter(self._whole) if self._whole else self._read(again=True)

    def _read(self, *, again: bool = False) -> Iterator[Results]:
        path = Path(self._source) if isinstance(self._source, str | PathLike) else None
        if not (path and path.is_file() and path.stat().st_size > _LARGE):
            raise NotInPartsError
        if (suffix := path.suffix.lower()) in JSON_LINES and not tool_of(path):
            first = 1
            for records in _cut(jsonl_records(path), _filename):
                yield results_of_records(path, records, first)
                first += len(records)
            return
        if suffix == PARQUET:
            from taxalink.formats.parquet import open_parquet

            table, rows = open_parquet(path)
        elif suffix in (".csv", ".tsv"):
            table, rows = open_table(path, quiet=again)
        else:
            raise NotInPartsError
        if not table.has("mark"):  # its rows are then numbered through the file
            raise NotInPartsError
        for some in _cut(rows, lambda row: table.unguard(row["filename"])):
            yield table_results(replace(table, rows=tuple(some)), **self._keywords)


def _filename(line: tuple[str, Any]) -> str:
    return str(line[1].get("filename")) if isinstance(line[1], dict) else ""


def _cut(items: Iterable[T], name: Callable[[T], str]) -> Iterator[list[T]]:
    notes = ((key, list(each)) for key, each in groupby(items, lambda i: note_name(name(i))))
    earlier: set[int] = set()
    for part in chunked(notes, NOTES_A_PART):
        if not earlier.isdisjoint(names := {hash(key) for key, _ in part}):
            raise NotInPartsError
        earlier |= names
        yield [item for _, items in part for item in items]


def _checked(parts: Iterable[Results]) -> Iterator[Results]:
    layouts = set()
    for part in parts:
        layouts.add((*part.layout.columns.items(), *(a.several for a in part.layout.own)))
        if len(layouts) > 1:
            raise NotInPartsError
        yield part
    if not layouts:
        raise NotInPartsError
