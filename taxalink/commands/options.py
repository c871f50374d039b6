"""The options that several commands share."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from taxalink.commands.output import Output
from taxalink.formats.inputs import open_notes
from taxalink.formats.notes import Notes
from taxalink.formats.queries import is_url
from taxalink.formats.sheets import Quotes
from taxalink.labeling.function_set import FunctionSet, load_functions
from taxalink.models.folder import language_of
from taxalink.pipeline.batch import Setup
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports.output import MENTION_FORMATS, Format
from taxalink.support.errors import TaxalinkError

_SOME_SKIPPED = 3  # as an exit status

Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT", help="Notes, folders, tables, a database's URL, or -."),
]
KbOption = Annotated[
    Path | None,
    typer.Option("--kb", help="A KB file. Default: yours if you have one, or the core."),
]
LfsOption = Annotated[
    Path | None, typer.Option("--lfs", help="A Python file of your own labeling functions.")
]
LanguageOption = Annotated[
    str | None, typer.Option(help="The notes' language, as es, en or ca. Default: each note's own.")
]
LabelsOption = Annotated[str | None, typer.Option(metavar="A,B", help="Only these labels.")]
ModelOption = Annotated[Path | None, typer.Option(help="A model folder from 'train'.")]
SheetOption = Annotated[str | None, typer.Option(help="In a workbook, one sheet's name or number.")]
QuotesOption = Annotated[
    Quotes | None, typer.Option(help="In CSV or TSV, whether quotation marks enclose cells.")
]
JobsOption = Annotated[int, typer.Option("--jobs", "-j", min=1, help="Processes to use.")]


class Rules(NamedTuple):
    """The options that choose the KB, the labeling functions, the language and the labels."""

    kb: KbOption = None
    lfs: LfsOption = None
    language: LanguageOption = None
    labels: LabelsOption = None

    def open_kb(self, model: Path | None = None) -> KnowledgeBase:
        return KnowledgeBase(self.kb, self.language or language_of(model))

    def open(self) -> tuple[KnowledgeBase, FunctionSet]:
        return (kb := self.open_kb()), load_functions(kb, self.lfs)

    def keywords(self, kb: KnowledgeBase) -> dict[str, Any]:
        """Return these options as keywords of the Python API, with a KB that is already open."""
        return self._asdict() | {"kb": kb}

    def setup(self, model: Path | None = None) -> Setup:
        return Setup(model, *self)


class Tables(NamedTuple):
    """The options that say how to read a table of notes."""

    text_column: Annotated[
        str | None, typer.Option(help="In a table, the heading of the notes.")
    ] = None
    id_column: Annotated[
        str | None, typer.Option(help="In a table, the heading of their ids; '#' numbers the rows.")
    ] = None
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="In a table, a column to carry to the output."),
    ] = None
    sheet: SheetOption = None
    quotes: QuotesOption = None
    query: Annotated[
        str | None, typer.Option(metavar="SQL", help="With a database's URL, the notes' SELECT.")
    ] = None

    def notes(self, inputs: Iterable[Path | str], *, nightly: bool = False) -> Notes:
        given = list(map(str, inputs))
        if not (urls := list(filter(is_url, given))):
            return open_notes(list(map(Path, given)), nightly=nightly, **self._asdict())
        if given[1:]:
            raise TaxalinkError("a database's URL must be the only input.")
        return open_notes(urls[0], nightly=nightly, **self._asdict())


class Destination(NamedTuple):
    """The options that say where the results go, and in what format."""

    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Its extension picks the format. Default: stdout."),
    ] = None
    chosen: Annotated[
        Format | None,
        typer.Option("--format", help="Default: by extension; a table on a terminal."),
    ] = None

    def open(
        self,
        notes: Notes,
        *others: Path | None,
        allowed: Collection[Format] = MENTION_FORMATS,
        table: Path | None = None,
    ) -> Output:
        return Output.choose(self.output, self.chosen, notes, others, allowed, table)


def fail_if_skipped(*read: Notes) -> None:
    """Exit with status 3 if any note could not be read."""
    if any(notes.skipped for notes in read):
        raise typer.Exit(_SOME_SKIPPED)
