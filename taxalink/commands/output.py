"""Where a command's results go, and in what format."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self, TextIO

from taxalink.commands.guards import permissions, protect
from taxalink.corpus import Document
from taxalink.corpus.brat import write_brat
from taxalink.corpus.conll import write_conll
from taxalink.corpus.jsonl import write_documents
from taxalink.corpus.rows import COLUMNS, rows_of
from taxalink.corpus.submission import Entry, entries_of, write_entries
from taxalink.corpus.texts import Notes
from taxalink.errors import TaxalinkError
from taxalink.files import OPEN, check_target, replacing
from taxalink.knowledge_base import KnowledgeBase
from taxalink.spreadsheet import write_csv
from taxalink.terminal import print_table


class Format(StrEnum):
    """Each but the last is also the extension that picks it."""

    TSV = "tsv"
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    BRAT = "brat"
    CONLL = "conll"
    SPACY = "spacy"
    HTML = "html"
    TABLE = "table"


_NOT_TEXT = (Format.PARQUET, Format.BRAT, Format.SPACY)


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
        allowed: Collection[Format] = tuple(Format),
        table: Path | None = None,
    ) -> Self:
        """Call it before long work: a target that cannot be written fails here.

        `others` are the command's inputs beside the notes, and `table` is one that quotes them.
        """
        extensions = {f".{kind}": kind for kind in allowed if kind != Format.TABLE}
        if chosen and chosen not in allowed:
            raise TaxalinkError(f"this command does not write {chosen}. Use: {', '.join(allowed)}.")
        if path is None or path == Path("-"):
            if chosen in _NOT_TEXT:
                raise TaxalinkError(f"{chosen} cannot go to stdout. Give -o.")
            return cls(None, chosen or (Format.TABLE if sys.stdout.isatty() else Format.TSV))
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
            self._replacing(drafts) as draft,
            draft.open("w", encoding="utf-8", newline="\n") as file,
        ):
            yield file

    def _replacing(self, drafts: Path | None) -> AbstractContextManager[Path]:
        assert self.path
        folder = self.format == Format.BRAT
        return replacing(
            self.path, folder=folder, empty=True, drafts=drafts, permissions=self.permissions
        )

    def write(
        self,
        documents: Iterable[Document],
        kb: KnowledgeBase,
        entries: Sequence[Entry] | None = None,
        drafts: Path | None = None,
    ) -> None:
        """`entries` gives the rows their order and marks, where the input had its own."""
        describe = lru_cache(10_000)(kb.describe)
        listed = entries_of(documents) if entries is None else entries
        rows = rows_of(listed, describe)
        if self.path and self.format in _NOT_TEXT:
            with self._replacing(drafts) as draft:
                if self.format == Format.BRAT:
                    write_brat(documents, draft, describe)
                elif self.format == Format.PARQUET:
                    from taxalink.corpus.parquet import write_parquet

                    write_parquet(rows, draft)
                else:
                    from taxalink.integrations.spacy import write_docbin

                    write_docbin(documents, draft)
            return
        with self.text(drafts) as file:
            match self.format:
                case Format.TSV:
                    write_entries(listed, file)
                case Format.JSONL:
                    write_documents(documents, file)
                case Format.CSV:
                    write_csv(chain([COLUMNS], rows), file)
                case Format.CONLL:
                    write_conll(documents, file)
                case Format.HTML:
                    from taxalink.reports.notes import notes_page

                    file.write(notes_page(list(documents), kb))
                case _:
                    columns = ("note", "at", "mention", "label", "code", "taxon", "assertion")
                    print_table(columns, (_brief(*row[:9]) for row in rows), file)


def _brief(*row: object) -> tuple[object, ...]:
    note, _, label, start, end, span, *rest = row
    return note, f"{start}-{end}", span, label, *rest
