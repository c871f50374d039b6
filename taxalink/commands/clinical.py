"""`taxalink impact` and `find`."""

from pathlib import Path
from typing import Annotated

import typer

from taxalink import api
from taxalink.batch import Run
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
from taxalink.commands.terminal import JsonFlag, print_records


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


def find(
    results: Annotated[
        Path, typer.Argument(help="What 'annotate' wrote: JSONL, Parquet, CSV, brat or spaCy's.")
    ],
    under: Annotated[
        list[str] | None, typer.Option(help="A name, id or code; any of several. Default: all.")
    ] = None,
    assertion: Annotated[
        list[str] | None,
        typer.Option(help="affirmed, uncertain, negated or any. Default: the first two."),
    ] = None,
    axes: Annotated[
        list[str] | None, typer.Option("--impact", help="Pet, AnimalInjury, Food or Nosocomial.")
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="A,B", help="These labels. Default: organisms.")
    ] = None,
    rank: Annotated[str | None, typer.Option(help="Count by taxon at this rank.")] = None,
    by_note: Annotated[bool, typer.Option("--notes", help="One row for each note.")] = False,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Search annotated notes by taxonomy. Negated mentions are left out unless asked for.

    Example: taxalink find mentions.jsonl --under Mycobacterium --notes
    """
    found = api.find(
        results,
        under=under,
        assertion=assertion,
        impact=axes,
        labels=labels,
        notes=by_note,
        rank=rank,
        kb=kb,
    )
    print_records(found, as_json)
