"""`taxalink impact` and `find`."""

import hashlib
import sys
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from taxalink import api
from taxalink.clinical.cohorts.criteria import ANY, CHOICES
from taxalink.commands.guards import protect
from taxalink.commands.options import (
    Destination,
    Inputs,
    JobsOption,
    KbOption,
    ModelOption,
    Rules,
    Tables,
    fail_if_skipped,
)
from taxalink.commands.output import IMPACT_FORMATS, write_rows
from taxalink.commands.terminal import JsonFlag, print_json_list, print_rows
from taxalink.formats.lists import Records, Rows
from taxalink.pipeline.batch import Run
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_target, replacing


def impact(
    inputs: Inputs,
    to: Destination,
    rules: Rules,
    tables: Tables,
    model: ModelOption = None,
    jobs: JobsOption = 1,
) -> None:
    """Say of each note whether it has a pet, an animal injury, a food or a hospital infection.

    Example: taxalink impact notes/ -o impact.tsv
    """
    notes = tables.notes(inputs)
    out = to.open(notes, model, rules.lfs, allowed=IMPACT_FORMATS)
    run = Run(notes, rules.setup(model), jobs)
    run.write(lambda found, drafts: out.write_impact(found, run.layout, drafts), out.path)
    fail_if_skipped(notes)


def _facet(name: str, default: str = "") -> Any:
    return typer.Option(f"--{name}", help=f"{', '.join(CHOICES[name])} or {ANY}. {default}".strip())


class Question(NamedTuple):
    """The options that `find` passes on to `taxalink.find`."""

    under: Annotated[
        list[str] | None, typer.Option(help="A name, id or code; any of several. Default: all.")
    ] = None
    assertion: Annotated[list[str] | None, _facet("assertion", "Default: affirmed.")] = None
    status: Annotated[list[str] | None, _facet("status", "Default: present and past.")] = None
    resistance: Annotated[list[str] | None, _facet("resistance")] = None
    specimen: Annotated[list[str] | None, _facet("specimen")] = None
    impact: Annotated[list[str] | None, _facet("impact")] = None
    labels: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="These labels. Default: organisms and diagnoses."),
    ] = None
    since: Annotated[
        str | None, typer.Option(help="From this date, month, quarter (2025-Q1) or year.")
    ] = None
    until: Annotated[str | None, typer.Option(help="To the end of this one.")] = None
    date_column: Annotated[
        str | None, typer.Option(help="The kept column of dates. Default: the only one.")
    ] = None
    notes: Annotated[bool, typer.Option("--notes", help="One row for each note.")] = False
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="One row for each value of a kept column."),
    ] = None
    rank: Annotated[str | None, typer.Option(help="Count by taxon at this rank.")] = None


def find(
    results: Annotated[
        Path, typer.Argument(help="What 'annotate' wrote: JSONL, Parquet, CSV, brat or spaCy's.")
    ],
    question: Question,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A line list with its sentences: .xlsx or .csv."),
    ] = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Search annotated notes for what their patients have or had.

    Example: taxalink find mentions.jsonl --under SARM --specimen blood --by patient
    """
    if output:
        if as_json or output.suffix.lower() not in (".xlsx", ".csv"):
            raise TaxalinkError(
                f"{output}: -o takes a name that ends in .xlsx or .csv, and no --json."
            )
        protect(output, None, results, kb)
        check_target(output)
        _protect_edits(output)

    def write(rows: Rows) -> None:
        if output:
            _write_line_list(rows, output, results)
        else:
            _print(rows, as_json)

    api.find(results, **question._asdict(), evidence=bool(output), kb=kb, write=write)


def _print(rows: Rows, as_json: bool) -> None:
    if as_json:
        print_json_list(dict(zip(rows.columns, row, strict=True)) for row in rows.cells)
    elif sys.stdout.isatty():
        filled = Records(*rows).filled()
        print_rows(filled.columns, (record.values() for record in filled), header=True)
    else:
        print_rows(*rows, header=True)


def _protect_edits(path: Path) -> None:
    """Refuse to replace any file but an unedited line list that `find` wrote."""
    if not (path.is_file() and path.stat().st_size):
        return
    seal = _seal(path)
    if not seal.is_file():
        cause = "this exists, and is not known to be an unedited line list"
    elif seal.read_bytes() != _checksum(path):
        cause = "this line list was edited after it was written"
    else:
        return
    raise TaxalinkError(f"{path}: {cause}. Choose another name, or delete it.")


def _write_line_list(rows: Rows, path: Path, source: Path) -> None:
    _protect_edits(path)  # again, since the search may have taken long
    with replacing(_seal(path)) as seal:
        write_rows(rows, path, source)
        seal.write_bytes(_checksum(path))


def _seal(path: Path) -> Path:
    """Return the hidden file that holds the checksum of a line list as it was written."""
    target = path.resolve()
    return target.with_name(f".{target.name}.sha256")


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
