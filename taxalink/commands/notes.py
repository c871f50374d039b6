"""`taxalink annotate`, `link` and `label`."""

from pathlib import Path
from typing import Annotated

import typer

from taxalink import api
from taxalink.batch import Run
from taxalink.commands.aggregators import HMM, Aggregator, without_torch
from taxalink.commands.omop import Omop, annotate_omop
from taxalink.commands.options import (
    Destination,
    Inputs,
    JobsOption,
    ModelOption,
    Rules,
    Tables,
    fail_if_skipped,
)
from taxalink.commands.output import Format
from taxalink.errors import TaxalinkError
from taxalink.linker.baselines import Method


def annotate(
    inputs: Inputs,
    to: Destination,
    rules: Rules,
    tables: Tables,
    omop: Omop,
    model: ModelOption = None,
    jobs: JobsOption = 1,
) -> None:
    """Find the organisms, diagnoses and people in notes, and link them. Run it again to resume.

    Example: taxalink annotate notes/ -o mentions.tsv
    """
    notes = tables.notes(inputs)
    out = to.open(notes, model, rules.lfs, omop.concepts, allowed=tuple(Format))
    if out.format == Format.OMOP:
        annotate_omop(notes, rules.setup(model), jobs, out, omop)
    elif omop != Omop():
        raise TaxalinkError("--concepts and --first-id are for NOTE_NLP. Add --format omop.")
    else:
        run, asked = Run(notes, rules.setup(model), jobs), bool(rules.labels)
        run.write(
            lambda found, drafts: out.write(found, run.layout, run.kb, None, drafts, asked),
            out.path,
        )
    fail_if_skipped(notes)


def link(
    mentions: Annotated[
        Path, typer.Argument(help="A table of mentions, a brat folder, or what 'annotate' wrote.")
    ],
    texts: Annotated[list[Path], typer.Option(help="The notes that they are in.")],
    to: Destination,
    rules: Rules,
    tables: Tables,
    model: ModelOption = None,
    method: Annotated[Method, typer.Option(help="Ours, or a published one.")] = Method.RANKER,
) -> None:
    """Give codes to mentions that are already marked. Every row is kept, in order.

    Example: taxalink link mentions.tsv --texts notes/ -o linked.tsv
    """
    notes = tables.notes(texts)
    out, kb = to.open(notes, model, rules.lfs, table=mentions), rules.open_kb()
    linked = api.link(mentions, notes, model=model, method=method, **rules.keywords(kb))
    out.write(linked, linked.layout, kb, linked.entries)
    fail_if_skipped(notes)


def label(
    inputs: Inputs,
    to: Destination,
    rules: Rules,
    tables: Tables,
    aggregator: Annotated[Aggregator, typer.Option(help="The label model.")] = HMM,
) -> None:
    """Make weak labels: run the labeling functions, and fit skweak's model to their votes.

    Example: taxalink label notes/ -o weak.tsv
    """
    notes = tables.notes(inputs)
    out, kb = to.open(notes, rules.lfs), rules.open_kb()
    weak = api.label(notes, aggregator=without_torch(aggregator), **rules.keywords(kb))
    out.write(weak, weak.layout, kb)
    fail_if_skipped(notes)
