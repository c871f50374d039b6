"""`taxalink annotate`, `link` and `label`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from taxalink.commands.options import LfsOption, ModelOption
from taxalink.corpus import Document, Mention
from taxalink.corpus.output import Format, FormatOption, Inputs, Output, OutputOption, open_output
from taxalink.corpus.submission import Entry, read_entries_of, with_entries
from taxalink.corpus.table import read_table
from taxalink.corpus.texts import read_notes
from taxalink.kb import KnowledgeBase
from taxalink.kb.commands import KbOption
from taxalink.labeling.function_set import load_functions
from taxalink.labeling.weak import Aggregator, label_notes
from taxalink.linker.baselines import Baseline, Method
from taxalink.model_folder import load_model
from taxalink.pipeline import Pipeline, load
from taxalink.terminal import progress, say


def annotate(
    inputs: Inputs,
    output: OutputOption = None,
    chosen: FormatOption = None,
    model: ModelOption = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
) -> None:
    """Find the organisms and people in notes, and link them.

    Example: taxalink annotate notes/ -o mentions.tsv
    """
    notes = read_notes(inputs)
    with open_output(output, chosen, inputs) as out:
        pipeline = load(model, kb, lfs)
        documents = [
            replace(note, mentions=tuple(pipeline.annotate(note.text, note.name)))
            for note in progress(notes, "Annotating")
        ]
        _write(out, documents, pipeline.kb)


def link(
    mentions: Annotated[Path, typer.Argument(help="A TSV of mentions, in LivingNER's columns.")],
    texts: Annotated[list[Path], typer.Option(help="The notes that they are in.")],
    output: OutputOption = None,
    chosen: FormatOption = None,
    model: ModelOption = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
    method: Annotated[Method, typer.Option(help="Ours, or a published one.")] = Method.RANKER,
) -> None:
    """Give codes to mentions that are already marked. Every row is kept, in order.

    Example: taxalink link mentions.tsv --texts notes/ -o linked.tsv
    """
    notes = read_notes(texts)
    entries = read_entries_of(read_table(mentions), notes)
    with open_output(output, chosen, [mentions, *texts]) as out:
        store, stages = KnowledgeBase(kb), load_model(model, tagger=False)
        pipeline = Pipeline(store, stages, load_functions(lfs) if lfs else None)
        baseline = Baseline(method, store, stages.ranker.annotations)

        def linked(note: Document) -> list[Mention]:
            if method == Method.RANKER:
                return pipeline.link(note.text, note.mentions, note.name)
            return baseline.link(note.mentions)

        documents = [
            replace(note, mentions=tuple(linked(note)))
            for note in progress(with_entries(notes, entries), "Linking")
            if note.mentions
        ]
        by_note = {document.name: iter(document.mentions) for document in documents}
        rows = [replace(entry, mention=next(by_note[entry.filename])) for entry in entries]
        _write(out, documents, store, rows)


def label(
    inputs: Inputs,
    output: OutputOption = None,
    chosen: FormatOption = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
    aggregator: Annotated[Aggregator, typer.Option(help="How votes combine.")] = Aggregator.HMM,
) -> None:
    """Make weak labels: run the labeling functions, and fit skweak's model to their votes.

    Example: taxalink label notes/ -o weak.tsv
    """
    notes, store, functions = read_notes(inputs), KnowledgeBase(kb), load_functions(lfs)
    with open_output(output, chosen, inputs) as out:
        labels = label_notes(notes, store, functions, aggregator)
        _write(out, labels.documents, store)
    for warning in labels.warnings(functions):
        say(warning)
    count, union = (sum(len(n.mentions) for n in s) for s in (labels.documents, labels.by_union()))
    say(f"Notes: {len(notes)}. Mentions: {count} by {aggregator}, {union} by union.")


def _write(
    out: Output, documents: list[Document], kb: KnowledgeBase, rows: list[Entry] | None = None
) -> None:
    if out.format == Format.HTML:
        from taxalink.reports.notes import notes_page

        out.file.write(notes_page(documents, kb))
    else:
        out.write(documents, kb.describe, rows)
