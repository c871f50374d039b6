"""Where a command's mentions go, and in what format."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TextIO

import typer

from taxalink.corpus.code import NO_CODE, Code
from taxalink.corpus.document import Document
from taxalink.corpus.jsonl import write_documents
from taxalink.corpus.submission import Entry, entries_of, write_entries
from taxalink.errors import TaxalinkError
from taxalink.files import replacing
from taxalink.terminal import print_table


class Format(StrEnum):
    TSV = "tsv"
    JSONL = "jsonl"
    TABLE = "table"
    HTML = "html"


Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT", help="Text files, folders of them, or -.")
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A .tsv, .jsonl or .html file. Default: stdout."),
]
FormatOption = Annotated[
    Format | None, typer.Option("--format", help="Default: by extension; a table on a terminal.")
]


@dataclass(frozen=True)
class Output:
    file: TextIO
    format: Format

    def write(
        self,
        documents: Sequence[Document],
        describe: Callable[[Code], str],
        entries: Sequence[Entry] | None = None,
    ) -> None:
        """`entries` gives the rows their order and marks, where the input had its own."""
        rows = entries_of(documents) if entries is None else entries
        if self.format == Format.JSONL:
            write_documents(documents, self.file)
        elif self.format == Format.TSV:
            write_entries(rows, self.file)
        else:
            columns = ("note", "at", "mention", "label", "code", "taxon", "assertion")
            print_table(columns, (_cells(row, describe) for row in rows), self.file)


@contextmanager
def open_output(
    path: Path | None, chosen: Format | None, inputs: Sequence[Path]
) -> Iterator[Output]:
    if path is None or path == Path("-"):
        yield Output(sys.stdout, chosen or (Format.TABLE if sys.stdout.isatty() else Format.TSV))
        return
    if path.resolve() in (source.resolve() for source in inputs):
        raise TaxalinkError(f"{path}: this is one of the inputs. Choose another name.")
    by_extension = {".tsv": Format.TSV, ".jsonl": Format.JSONL, ".html": Format.HTML}
    if not (chosen := chosen or by_extension.get(path.suffix.lower())):
        raise TaxalinkError(
            f"{path}: unknown extension. Use .tsv, .jsonl or .html, or give --format."
        )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        yield Output(file, chosen)


def _cells(row: Entry, describe: Callable[[Code], str]) -> tuple[object, ...]:
    m, code = row.mention, row.mention.code or NO_CODE
    return row.filename, f"{m.start}-{m.end}", m.text, m.label, code, describe(code), m.assertion
