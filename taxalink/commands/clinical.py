"""`taxalink impact`, `find` and `correct`."""

import sys
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from taxalink import api
from taxalink.clinical.cohorts.criteria import ANY, CHOICES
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
from taxalink.commands.terminal import JsonFlag, print_json_list, print_rows, say
from taxalink.formats.lists import Records, Rows
from taxalink.formats.permissions import permissions
from taxalink.formats.results_database import is_results_database
from taxalink.pipeline.batch import Run
from taxalink.pipeline.guards import protect
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports.line_lists import protect_edits, write_line_list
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
        str | None, typer.Option(help="From this date, week (2025-W14), month, quarter or year.")
    ] = None
    until: Annotated[str | None, typer.Option(help="To the end of this one.")] = None
    date_column: Annotated[
        str | None, typer.Option(help="The kept column of dates. Default: the only one.")
    ] = None
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An attribute, a drug or a kept column."),
    ] = None
    first: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Only each patient's first of a species and resistance."
        ),
    ] = None
    notes: Annotated[bool, typer.Option("--notes", help="One row for each note.")] = False
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="One row for each taxon, month, week or value of a kept column."
        ),
    ] = None
    rank: Annotated[str | None, typer.Option(help="Count by taxon at this rank.")] = None
    isolates: Annotated[
        bool, typer.Option("--isolates", help="One row for each antibiogram, for WHONET or R.")
    ] = False


def find(
    results: Annotated[
        Path,
        typer.Argument(help="What 'annotate' wrote: a database, JSONL, Parquet, CSV or the like."),
    ],
    question: Question,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A line list, .xlsx or .csv; or a page, .html."),
    ] = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Search annotated notes for what their patients have or had.

    Example: taxalink find mentions.jsonl --under SARM --specimen blood --by patient
    """
    if output:
        if as_json or output.suffix.lower() not in (".xlsx", ".csv", ".html"):
            raise TaxalinkError(
                f"{output}: -o takes a name that ends in .xlsx, .csv or .html, and no --json."
            )
        protect(output, None, results, kb)
        check_target(output)
        if output.suffix.lower() == ".html":
            return _write_page(results, question, output, kb)
        protect_edits(output)

    def write(rows: Rows) -> None:
        if output:
            write_line_list(rows, output, permissions(output, table=results))
        else:
            _print(rows, as_json)

    api.find(results, **question._asdict(), evidence=bool(output), kb=kb, write=write)


def correct(
    results: Annotated[Path, typer.Argument(help="A results database.")],
    edited: Annotated[
        Path | None, typer.Argument(metavar="LIST", help="A line list that you have edited.")
    ] = None,
    patient: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The patients' column, if it is unusual.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Print the stored corrections.")] = False,
    undo: Annotated[
        list[int] | None, typer.Option(metavar="ID", help="Take back this correction.")
    ] = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Store the verdicts and the changes in a line list, so that every later answer has them.

    Example: taxalink correct results.sqlite list.xlsx
    """
    stored = api.correct(results, edited, patient=patient, undo=undo, kb=kb)
    if listing or as_json or not (edited or undo):
        _print(Rows(stored.columns, (row.values() for row in stored)), as_json)


def _write_page(results: Path, question: Question, output: Path, kb: Path | None) -> None:
    from taxalink.reports.notes import database_page

    if question.notes or question.by or question.rank or question.isolates:
        raise TaxalinkError("the page has its own counts. Leave out --notes, --by and the like.")
    if not is_results_database(results):
        raise TaxalinkError(
            f"{results}: a page needs the notes' text. Run 'annotate' with -o FILE.sqlite or "
            "-o FILE.html."
        )
    page = database_page(results, KnowledgeBase(kb), **question._asdict())
    with replacing(output, permissions=permissions(output, table=results)) as draft:
        draft.write_text(page, "utf-8")
    say(f"Wrote {output}.")


def _print(rows: Rows, as_json: bool) -> None:
    if as_json:
        print_json_list(dict(zip(rows.columns, row, strict=True)) for row in rows.cells)
    elif sys.stdout.isatty():
        filled = Records(*rows).filled()
        print_rows(filled.columns, (record.values() for record in filled), header=True)
    else:
        print_rows(*rows, header=True)
