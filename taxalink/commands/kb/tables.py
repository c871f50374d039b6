"""`kb lineage --table`: a user's table, with each row's taxon added."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from taxalink.commands.kb.answers import warn_if_core
from taxalink.commands.options import QuotesOption, SheetOption
from taxalink.commands.terminal import print_json, print_rows, say
from taxalink.formats.appending import Appended
from taxalink.formats.notes import STDIN
from taxalink.formats.permissions import permissions
from taxalink.formats.sheets import Dialect
from taxalink.pipeline.guards import protect
from taxalink.pipeline.identification import Match
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import Piped, check_target, replacing
from taxalink.support.spreadsheet import write_csv, write_xlsx

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t", ".xlsx": None}


class TableOfNames(NamedTuple):
    table: Annotated[
        Path | None, typer.Option(help="A CSV, TSV or xlsx to add the columns to, or -.")
    ] = None
    column: Annotated[str | None, typer.Option(help="The heading of its names or ids.")] = None
    sheet: SheetOption = None
    quotes: QuotesOption = None
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="For the table: .csv, .tsv or .xlsx. Default: stdout."),
    ] = None

    def is_given(self) -> bool:
        if any(self) and not (self.table and self.column):
            raise TaxalinkError("a table needs both --table FILE and --column NAME.")
        return any(self)


def append_lineages(
    kb: KnowledgeBase, given: TableOfNames, ranks: Sequence[str], taxids: bool, as_json: bool
) -> None:
    path, output = given.table, None if given.output == STDIN else given.output
    assert path
    if output:
        if as_json or output.suffix.lower() not in _SEPARATORS:
            raise TaxalinkError(f"{output}: -o writes {', '.join(_SEPARATORS)}, and no JSON.")
        protect(output, None, path)
        check_target(output)
    answers: dict[str, Sequence[str | None]] = {}
    table = Appended(
        Piped("stdin", sys.stdin.buffer.read()) if path == STDIN else path,
        str(given.column),
        Dialect(given.sheet, given.quotes),
        ["code", "taxon", "match", *ranks],
        answers.__getitem__,
    )
    counts, matches = Counter(table.cells), Counter[str]()
    for cell, record in zip(counts, kb.identify_all(counts, ranks, taxids=taxids), strict=True):
        answers[cell] = list(record.values())
        matches[record["match"]] += counts[cell]
    if output:
        with replacing(output, permissions=permissions(output, table=path)) as draft:
            _write(table, draft, output.suffix.lower())
    elif as_json:
        headings, *rows = table.rows()
        keys = [
            h if h and headings.count(h) == 1 else f"{h}#{n}" for n, h in enumerate(headings, 1)
        ]
        print_json([dict(zip(keys, row, strict=True)) for row in rows])
    elif table.is_workbook or sys.stdout.isatty():
        print_rows(list(map(str, next(lines := table.rows()))), lines, header=True)
    else:
        table.copy_text(sys.stdout)
    say(f"Rows by match: {', '.join(f'{m} {n}' for m, n in matches.most_common()) or 'none'}.")
    if matches[Match.UNKNOWN]:
        warn_if_core(kb)


def _write(table: Appended, draft: Path, suffix: str) -> None:
    if not (separator := _SEPARATORS[suffix]):
        return (
            table.copy_workbook(draft) if table.is_workbook else write_xlsx([*table.rows()], draft)
        )
    with draft.open("w", encoding="utf-8", newline="") as file:
        if not table.is_workbook and (table.separator == "\t") == (separator == "\t"):
            file.write("\ufeff" * (suffix == ".csv"))  # so that Excel reads the accents right
            return table.copy_text(file)
        return write_csv(table.rows(), file, separator)
