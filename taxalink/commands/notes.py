"""`taxalink annotate`, `link` and `label`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from taxalink.batch import Run
from taxalink.commands.kb import KbOption
from taxalink.commands.options import (
    FormatOption,
    IdColumn,
    Inputs,
    JobsOption,
    LfsOption,
    ModelOption,
    OutputOption,
    QuotesOption,
    SheetOption,
    TextColumn,
)
from taxalink.commands.output import Output
from taxalink.corpus import Document, Mention
from taxalink.corpus.columns import Layout
from taxalink.corpus.livingner import mention_table
from taxalink.corpus.submission import as_annotated, read_entries_of, with_entries
from taxalink.corpus.texts import Notes
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling.function_set import load_functions
from taxalink.labeling.weak import Aggregator, label_notes
from taxalink.linker.baselines import Baseline, Method
from taxalink.model_folder import load_model
from taxalink.pipeline import Pipeline
from taxalink.terminal import progress, say

_SOME_SKIPPED = 3  # as an exit status


def annotate(
    inputs: Inputs,
    output: OutputOption = None,
    chosen: FormatOption = None,
    model: ModelOption = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
    jobs: JobsOption = 1,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: SheetOption = None,
    quotes: QuotesOption = None,
) -> None:
    """Find the organisms and people in notes, and link them. Run it again to resume.

    Example: taxalink annotate notes/ -o mentions.tsv
    """
    notes = Notes(inputs, Layout(sheet, quotes, text_column, id_column))
    out = Output.choose(output, chosen, notes, (model, lfs))
    run = Run(notes, (model, kb, lfs), jobs)
    run.write(lambda documents, drafts: out.write(documents, run.kb, drafts=drafts), out.path)
    finish(notes)


def finish(*read: Notes) -> None:
    """Say what became of the notes, and fail if any was skipped."""
    for notes in read:
        for line in notes.closing_lines():
            say(line)
    if any(notes.skipped for notes in read):
        raise typer.Exit(_SOME_SKIPPED)


def link(
    mentions: Annotated[
        Path, typer.Argument(help="A table of mentions in LivingNER's columns, or a brat folder.")
    ],
    texts: Annotated[list[Path], typer.Option(help="The notes that they are in.")],
    output: OutputOption = None,
    chosen: FormatOption = None,
    model: ModelOption = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
    method: Annotated[Method, typer.Option(help="Ours, or a published one.")] = Method.RANKER,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: SheetOption = None,
    quotes: QuotesOption = None,
) -> None:
    """Give codes to mentions that are already marked. Every row is kept, in order.

    Example: taxalink link mentions.tsv --texts notes/ -o linked.tsv
    """
    read, table = (
        Notes(texts, Layout(sheet, quotes, text_column, id_column)),
        mention_table(mentions),
    )
    out = Output.choose(output, chosen, read, (model, lfs), table=mentions)
    notes = as_annotated(read.read(), table)
    entries = read_entries_of(table, notes)
    store, stages = KnowledgeBase(kb), load_model(model, tagger=False)
    pipeline = Pipeline(store, stages, load_functions(lfs) if lfs else None)
    baseline = Baseline(method, store, stages.ranker.annotations)

    def linked(note: Document) -> list[Mention]:
        if not note.mentions:
            return []
        if method == Method.RANKER:
            return pipeline.link(note.text, note.mentions, note.name)
        return baseline.link(note.mentions)

    documents = [
        replace(note, mentions=tuple(linked(note)))
        for note in progress(with_entries(notes, entries), "Linking")
    ]
    by_note = {document.name: iter(document.mentions) for document in documents}
    rows = [replace(entry, mention=next(by_note[entry.filename])) for entry in entries]
    out.write(documents, store, rows)
    finish(read)


def label(
    inputs: Inputs,
    output: OutputOption = None,
    chosen: FormatOption = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
    aggregator: Annotated[Aggregator, typer.Option(help="How votes combine.")] = Aggregator.HMM,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: SheetOption = None,
    quotes: QuotesOption = None,
) -> None:
    """Make weak labels: run the labeling functions, and fit skweak's model to their votes.

    Example: taxalink label notes/ -o weak.tsv
    """
    read = Notes(inputs, Layout(sheet, quotes, text_column, id_column))
    out = Output.choose(output, chosen, read, [lfs])
    store, functions, notes = KnowledgeBase(kb), load_functions(lfs), read.read()
    labels = label_notes(notes, store, functions, aggregator)
    out.write(labels.documents, store)
    for warning in labels.warnings(functions):
        say(warning)
    count, union = (sum(len(n.mentions) for n in s) for s in (labels.documents, labels.by_union()))
    say(f"Notes: {len(notes)}. Mentions: {count} by {aggregator}, {union} by union.")
    finish(read)
