"""`taxalink annotate`, `link` and `label`."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from taxalink import api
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
from taxalink.core.labels import chosen_labels
from taxalink.formats.notes import Notes
from taxalink.formats.queries import is_url
from taxalink.formats.record import RecordLayout
from taxalink.linker.baselines import Method
from taxalink.pipeline.annotating import assemble
from taxalink.pipeline.batch import Run
from taxalink.pipeline.model import load_model
from taxalink.pipeline.relinking import Relinker
from taxalink.reports.output import WITHOUT_ATTRIBUTES, Format, is_database
from taxalink.support.errors import TaxalinkError

T = TypeVar("T")


def annotate(
    inputs: Inputs,
    to: Destination,
    rules: Rules,
    tables: Tables,
    omop: Omop,
    model: ModelOption = None,
    jobs: JobsOption = 1,
    isolates: Annotated[
        bool, typer.Option("--isolates", help="The inputs are a laboratory's tables of isolates.")
    ] = False,
) -> None:
    """Find the organisms, diagnoses and people in notes, and link them. Run it again to resume.

    Example: taxalink annotate notes/ -o mentions.tsv
    """
    nightly = is_database(to.output, to.chosen)
    notes = _isolates(inputs, tables, rules) if isolates else tables.notes(inputs, nightly=nightly)
    out = to.open(notes, model, rules.lfs, omop.concepts, allowed=tuple(Format))
    if out.format == Format.OMOP:
        annotate_omop(notes, rules.setup(model), jobs, out, omop)
    elif omop != Omop():
        raise TaxalinkError("--concepts and --first-id are for NOTE_NLP. Add --format omop.")
    elif out.path and nightly:
        from taxalink.pipeline.batch.storing import store_notes

        store_notes(notes, rules.setup(model), jobs, out.path, out.permissions)
    else:
        setup = rules.setup(model)._replace(attributes=out.format not in WITHOUT_ATTRIBUTES)
        run, asked = Run(notes, setup, jobs), bool(rules.labels)
        run.write(
            lambda found, drafts: out.write(found, run.layout, run.kb, None, drafts, asked),
            out.path,
        )
    fail_if_skipped(notes)


def _isolates(inputs: list[str], tables: Tables, rules: Rules) -> Notes:
    from taxalink.pipeline.isolates import exported_isolates

    if tables._replace(keep=None) != Tables() or any(map(is_url, inputs)):
        raise TaxalinkError("--isolates reads CSV, TSV or xlsx, and its only option is --keep.")
    return exported_isolates(map(Path, inputs), tables.keep or (), rules.open_kb())


def link(
    mentions: Annotated[
        Path, typer.Argument(help="A table of mentions, a brat folder, or what 'annotate' wrote.")
    ],
    texts: Annotated[list[str], typer.Option(help="The notes that they are in.")],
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
    out = to.open(notes, model, rules.lfs, table=mentions)
    pipeline = assemble(load_model(model, tagger=False), rules.kb, rules.lfs, (), rules.language)
    linker = Relinker(pipeline, method, chosen_labels(rules.labels))
    batches = _begun(linker.batches(mentions, notes))
    # A format takes either the notes or the rows.
    rows = (entry for batch in batches for entry in batch.entries or ())
    out.write(chain.from_iterable(batches), linker.layout, pipeline.kb, rows)
    notes.finish()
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
    weak = api.weak_labels(notes, kb, rules.lfs, (), rules.labels, without_torch(aggregator))
    out.write(_begun(weak), RecordLayout(kept=notes.kept), kb)
    notes.finish()
    fail_if_skipped(notes)


def _begun(stream: Iterator[T]) -> Iterator[T]:
    """With its first item made already, so that an early fault comes before any output."""
    return chain(list(islice(stream, 1)), stream)
