"""Where a command's results go, and in what format."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Self, TextIO

from taxalink.commands.terminal import print_table, say
from taxalink.core import Document, Label
from taxalink.formats.brat import write_brat
from taxalink.formats.conll import write_conll
from taxalink.formats.impact import impact_rows, write_impact_jsonl, write_impact_tsv
from taxalink.formats.jsonl import write_jsonl
from taxalink.formats.lists import Rows
from taxalink.formats.notes import Notes
from taxalink.formats.permissions import permissions
from taxalink.formats.record import Entry, RecordLayout, entries_of
from taxalink.formats.results_database import is_results_database
from taxalink.formats.source import DATABASE_SUFFIXES
from taxalink.formats.submission import write_tsv
from taxalink.pipeline.guards import protect
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import OPEN, check_target, replacing
from taxalink.support.spreadsheet import write_csv, write_xlsx


class Format(StrEnum):
    """Each but the last two is also the extension that picks it."""

    TSV = "tsv"
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    BRAT = "brat"
    CONLL = "conll"
    SPACY = "spacy"
    HTML = "html"
    SQLITE = "sqlite"
    TABLE = "table"
    OMOP = "omop"


MENTION_FORMATS = tuple(kind for kind in Format if kind not in (Format.OMOP, Format.SQLITE))
IMPACT_FORMATS = (Format.TSV, Format.JSONL, Format.CSV, Format.TABLE)
WITHOUT_ATTRIBUTES = (Format.TSV, Format.CONLL)
_NO_METADATA = (Format.BRAT, Format.CONLL)
_NOT_TEXT = (Format.SQLITE, Format.PARQUET, Format.BRAT, Format.SPACY)


@dataclass(frozen=True)
class Output:
    path: Path | None
    format: Format
    permissions: int = OPEN

    @classmethod
    def choose(
        cls,
        path: Path | None,
        chosen: Format | None,
        notes: Notes,
        others: Sequence[Path | None],
        allowed: Collection[Format],
        table: Path | None = None,
    ) -> Self:
        """Call it before long work: a target that cannot be written fails here.

        `others` are the command's inputs beside the notes, and `table` is one that quotes them.
        """
        extensions = {
            f".{kind}": kind for kind in allowed if kind not in (Format.TABLE, Format.OMOP)
        }
        if chosen and chosen not in allowed:
            raise TaxalinkError(f"this command does not write {chosen}. Use: {', '.join(allowed)}.")
        if path is None or path == Path("-"):
            if chosen in _NOT_TEXT:
                raise TaxalinkError(f"{chosen} cannot go to stdout. Give -o.")
            return cls(None, chosen or (Format.TABLE if sys.stdout.isatty() else Format.TSV))
        if Format.SQLITE in allowed and is_database(path, chosen):
            if not is_results_database(path):  # which is added to, and may be an input too
                protect(path, notes, table, *others)
            check_target(path)
            return cls(path, Format.SQLITE, permissions(path, notes))
        protect(path, notes, table, *others)
        if not (chosen := chosen or extensions.get(path.suffix.lower())):
            raise TaxalinkError(f"{path}: unknown extension. Use one of {', '.join(extensions)}.")
        # A brat folder that has files may hold hours of corrections.
        check_target(path, folder=chosen == Format.BRAT, empty=True)
        return cls(path, chosen, permissions(path, notes, table=table))

    @contextmanager
    def text(self, drafts: Path | None = None) -> Iterator[TextIO]:
        if self.path is None:
            yield sys.stdout
            return
        with (
            self.replacing(drafts) as draft,
            draft.open("w", encoding="utf-8", newline="\n") as file,
        ):
            yield file

    def replacing(self, drafts: Path | None) -> AbstractContextManager[Path]:
        assert self.path
        folder = self.format == Format.BRAT
        return replacing(
            self.path, folder=folder, empty=True, drafts=drafts, permissions=self.permissions
        )

    def write(
        self,
        documents: Iterable[Document],
        layout: RecordLayout,
        kb: KnowledgeBase,
        entries: Iterable[Entry] | None = None,
        drafts: Path | None = None,
        diagnoses: bool = True,
    ) -> None:
        """`entries` gives the rows their order and marks, where the input had its own.

        Without `diagnoses`, LivingNER's TSV leaves them out.
        """
        if layout.kept and self.format in _NO_METADATA:
            say(f"{self.format} has no room for --keep, so those columns are not written.")
        if self.format == Format.TSV and not diagnoses:
            documents = _without_diagnoses(documents)
        describe = lru_cache(10_000)(kb.describe)
        listed = entries_of(documents) if entries is None else entries
        rows = layout.rows(listed, describe)
        if self.path and self.format in _NOT_TEXT:
            with self.replacing(drafts) as draft:
                if self.format == Format.BRAT:
                    write_brat(documents, layout, describe, draft)
                elif self.format == Format.PARQUET:
                    from taxalink.formats.parquet import write_parquet

                    write_parquet(rows, layout.columns, draft)
                else:
                    from taxalink.formats.docbin import write_docbin

                    write_docbin(documents, layout, draft)
            return
        with self.text(drafts) as file:
            match self.format:
                case Format.TSV:
                    write_tsv(listed, layout, file)
                case Format.JSONL:
                    write_jsonl(documents, layout, file)
                case Format.CSV:
                    write_csv(chain([layout.columns], rows), file)
                case Format.CONLL:
                    write_conll(documents, file)
                case Format.HTML:
                    from taxalink.reports.notes import notes_page

                    file.write(notes_page(list(documents), layout, kb))
                case _:
                    _print_brief(rows, layout, file)

    def write_impact(
        self, documents: Iterable[Document], layout: RecordLayout, drafts: Path | None
    ) -> None:
        with self.text(drafts) as file:
            match self.format:
                case Format.TSV:
                    write_impact_tsv(documents, layout, file)
                case Format.JSONL:
                    write_impact_jsonl(documents, layout, file)
                case Format.CSV:
                    write_csv(impact_rows(documents, layout), file)
                case _:
                    headings, *rows = impact_rows(documents, layout)
                    print_table(headings, rows, file)


def is_database(path: Path | None, chosen: Format | None) -> bool:
    by_name = path and not chosen and path.suffix.lower() in DATABASE_SUFFIXES
    return bool(by_name) or chosen == Format.SQLITE


def _without_diagnoses(documents: Iterable[Document]) -> Iterator[Document]:
    left_out = 0
    for note in documents:
        scored = note.with_mentions(m for m in note.mentions if m.label != Label.DISEASE)
        left_out += len(note.mentions) - len(scored.mentions)
        yield scored
    if left_out:
        say(f"Diagnoses that this TSV leaves out: {left_out}. Give --labels, or another format.")


def write_rows(rows: Rows, path: Path, source: Path) -> None:
    """As a workbook or CSV, no more readable than the results that they came from."""
    numbers = count()
    lines = chain([rows.columns], (list(row) for row, _ in zip(rows.cells, numbers, strict=False)))
    with replacing(path, permissions=permissions(path, table=source)) as draft:
        if path.suffix.lower() == ".xlsx":
            write_xlsx(list(lines), draft)
        else:
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                write_csv(lines, file)
    say(f"Wrote {path}. Rows: {next(numbers)}.")


def _print_brief(rows: Iterable[Sequence[object]], layout: RecordLayout, file: TextIO) -> None:
    """Print the mentions in few columns, so that the table fits an ordinary terminal."""
    own = [attribute.name for attribute in layout.own]

    def brief(values: Sequence[object]) -> Sequence[object]:
        row = dict(zip(layout.columns, values, strict=True))
        kept = (f"{heading}: {row[heading]}" for heading in layout.kept.values() if row[heading])
        note = " · ".join([str(row["filename"]), *kept])
        taxon = f"{row['NCBITax'] or ''} {row['taxon'] or ''}".strip()
        context = f"{row['assertion'] or '':<{len('assertion')}} {row['status'] or ''}".strip()
        place = f"{row['off0']}-{row['off1']}"
        return (note, place, row["span"], row["label"], taxon, context, *map(row.get, own))

    headings = ("note", "at", "mention", "label", "taxon", "assertion status", *own)
    print_table(headings, map(brief, rows), file, grouped=True)
