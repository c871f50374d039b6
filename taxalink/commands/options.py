"""The options that these commands share."""

from pathlib import Path
from typing import Annotated

import typer

from taxalink.commands.output import Format
from taxalink.corpus.sheets import Quotes

Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="INPUT", help="Notes, folders of them, tables of notes, or -."),
]
TextColumn = Annotated[str | None, typer.Option(help="In a table, the heading of the notes.")]
IdColumn = Annotated[
    str | None, typer.Option(help="In a table, the heading of their ids; '#' numbers the rows.")
]
SheetOption = Annotated[str | None, typer.Option(help="In a workbook, one sheet's name or number.")]
QuotesOption = Annotated[
    Quotes | None, typer.Option(help="In CSV or TSV, whether quotation marks enclose cells.")
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Its extension picks the format. Default: stdout."),
]
FormatOption = Annotated[
    Format | None, typer.Option("--format", help="Default: by extension; a table on a terminal.")
]
ModelOption = Annotated[Path | None, typer.Option(help="A model folder. Default: rules alone.")]
LfsOption = Annotated[
    Path | None, typer.Option("--lfs", help="A Python file of your own labeling functions.")
]
JobsOption = Annotated[int, typer.Option("--jobs", "-j", min=1, help="Processes to use.")]
