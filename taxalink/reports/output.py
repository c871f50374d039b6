"""Where a command's results go, and in what format."""

import logging
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import chain, takewhile
from pathlib import Path
from typing import Self, TextIO

from taxalink.core import Document, Label, Labels
from taxalink.formats.brat import write_brat
from taxalink.formats.conll import write_conll
from taxalink.formats.jsonl import as_json, write_jsonl
from taxalink.formats.notes import Notes
from taxalink.formats.permissions import permissions
from taxalink.formats.record import Entry, RecordLayout, entries_of
from taxalink.formats.results_database import is_results_database
from taxalink.formats.source import DATABASE_SUFFIXES
from taxalink.formats.submission import write_tsv
from taxalink.formats.tools import doccano, label_studio, prodigy
from taxalink.pipeline.guards import protect
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import OPEN, check_target, replacing
from taxalink.support.spreadsheet import write_csv

log = logging.getLogger(__name__)


class Format(StrEnum):
    """Each before TABLE is also the extension that picks it."""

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
    LABEL_STUDIO = "label-studio"
    DOCCANO = "doccano"
    PRODIGY = "prodigy"


MENTION_FORMATS = tuple(kind for kind in Format if kind not in (Format.OMOP, Format.SQLITE))
SAVED_FORMATS = tuple(kind for kind in Format if kind not in (Format.OMOP, Format.TABLE))
_BY_EXTENSION = tuple(takewhile(Format.TABLE.__ne__, Format))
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
        extensions = {f".{kind}": kind for kind in allowed if kind in _BY_EXTENSION}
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
            log.warning(f"{self.format} has no room for --keep, so those columns are not written.")
        if self.format == Format.TSV and not diagnoses:
            documents = _without_diagnoses(documents)
        if self.path and self.format == Format.SQLITE:
            from taxalink.pipeline.batch.storing import store_documents

            return store_documents(documents, layout, kb, self.path, self.permissions)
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
                case Format.LABEL_STUDIO:
                    self._write_tasks(documents, file)
                case Format.DOCCANO | Format.PRODIGY:
                    tool = doccano if self.format == Format.DOCCANO else prodigy
                    file.writelines(f"{as_json(tool.pre_annotation(n))}\n" for n in documents)
                case _:
                    self._draw(rows, layout, file)

    def _draw(self, rows: Iterable[Sequence[object]], layout: RecordLayout, file: TextIO) -> None:
        raise TaxalinkError(f"only the command line writes {self.format}.")

    def _write_tasks(self, documents: Iterable[Document], file: TextIO) -> None:
        """Write Label Studio's tasks, and beside them the configuration that they need."""
        labels, before = set[Label](), "[\n"
        for note in documents:
            labels.update(mention.label for mention in note.mentions)
            file.write(before + as_json(label_studio.pre_annotation(note)))
            before = ",\n"
        file.write("\n]\n" if before == ",\n" else "[]\n")
        if not self.path:
            return log.warning("Label Studio needs a labelling configuration too. Give -o for it.")
        path, wanted = self.path.with_suffix(".xml"), label_studio.configuration(Labels(labels))
        if not path.exists():
            path.write_text(wanted, "utf-8")
        if path.read_bytes().split() == wanted.encode().split():
            log.info("Paste %s into the project's labelling interface, as code.", path)
        else:
            log.warning("%s exists and may lack a label. Delete it to get a new one.", path)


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
        log.warning(
            f"Diagnoses that this TSV leaves out: {left_out}. Give --labels, or another format."
        )
