"""`taxalink impact` and `find`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from taxalink import api
from taxalink.clinical.cohorts.criteria import ANY, CHOICES
from taxalink.commands.guards import protect
from taxalink.commands.line_lists import protect_edits, write_line_list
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
from taxalink.commands.output import IMPACT_FORMATS
from taxalink.commands.terminal import JsonFlag, print_json_list, print_rows
from taxalink.formats.lists import Records, Rows
from taxalink.pipeline.batch import Run
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_target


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


def find(
    results: Annotated[
        Path, typer.Argument(help="What 'annotate' wrote: JSONL, Parquet, CSV, brat or spaCy's.")
    ],
    under: Annotated[
        list[str] | None, typer.Option(help="A name, id or code; any of several. Default: all.")
    ] = None,
    assertion: Annotated[list[str] | None, _facet("assertion", "Default: affirmed.")] = None,
    status: Annotated[list[str] | None, _facet("status", "Default: present and past.")] = None,
    resistance: Annotated[list[str] | None, _facet("resistance")] = None,
    specimen: Annotated[list[str] | None, _facet("specimen")] = None,
    impact: Annotated[list[str] | None, _facet("impact")] = None,
    labels: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="These labels. Default: organisms and diagnoses."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(help="From this date, month, quarter (2025-Q1) or year.")
    ] = None,
    until: Annotated[str | None, typer.Option(help="To the end of this one.")] = None,
    date_column: Annotated[
        str | None, typer.Option(help="The kept column of dates. Default: the only one.")
    ] = None,
    notes: Annotated[bool, typer.Option("--notes", help="One row for each note.")] = False,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="One row for each value of a kept column."),
    ] = None,
    rank: Annotated[str | None, typer.Option(help="Count by taxon at this rank.")] = None,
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
        protect_edits(output)
    api.find(
        results,
        under=under,
        assertion=assertion,
        status=status,
        resistance=resistance,
        specimen=specimen,
        impact=impact,
        labels=labels,
        since=since,
        until=until,
        date_column=date_column,
        notes=notes,
        by=by,
        rank=rank,
        evidence=bool(output),
        kb=kb,
        write=lambda rows: (
            write_line_list(rows, output, results) if output else _print(rows, as_json)
        ),
    )


def _print(rows: Rows, as_json: bool) -> None:
    if as_json:
        print_json_list(dict(zip(rows.columns, row, strict=True)) for row in rows.cells)
    elif sys.stdout.isatty():
        filled = Records(*rows).filled()
        print_rows(filled.columns, (record.values() for record in filled), header=True)
    else:
        print_rows(*rows, header=True)
