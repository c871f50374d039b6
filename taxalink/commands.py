"""`taxalink annotate`, `link` and `train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from taxalink import training
from taxalink.corpus.livingner import read_corpus
from taxalink.corpus.output import FormatOption, Inputs, OutputOption, open_output
from taxalink.corpus.submission import read_entries_of, with_entries
from taxalink.corpus.table import read_table
from taxalink.corpus.texts import read_notes
from taxalink.errors import TaxalinkError
from taxalink.kb import KnowledgeBase
from taxalink.kb.commands import KbOption
from taxalink.model_folder import load_model
from taxalink.models.recipe import load_recipe
from taxalink.pipeline import Pipeline, load
from taxalink.terminal import progress, say

ModelOption = Annotated[Path | None, typer.Option(help="A model folder. Default: rules alone.")]


def annotate(
    inputs: Inputs,
    output: OutputOption = None,
    chosen: FormatOption = None,
    model: ModelOption = None,
    kb: KbOption = None,
) -> None:
    """Find the organisms and people in notes, and link them.

    Example: taxalink annotate notes/ -o mentions.tsv
    """
    notes = read_notes(inputs)
    with open_output(output, chosen, inputs) as out:
        pipeline = load(model, kb)
        documents = [
            replace(note, mentions=tuple(pipeline.annotate(note.text)))
            for note in progress(notes, "Annotating")
        ]
        out.write(documents, pipeline.kb.describe)


def link(
    mentions: Annotated[Path, typer.Argument(help="A TSV of mentions, in LivingNER's columns.")],
    texts: Annotated[list[Path], typer.Option(help="The notes that they are in.")],
    output: OutputOption = None,
    chosen: FormatOption = None,
    model: ModelOption = None,
    kb: KbOption = None,
) -> None:
    """Give codes to mentions that are already marked. Every row is kept, in order.

    Example: taxalink link mentions.tsv --texts notes/ -o linked.tsv
    """
    notes = read_notes(texts)
    entries = read_entries_of(read_table(mentions), notes)
    with open_output(output, chosen, [mentions, *texts]) as out:
        pipeline = Pipeline(KnowledgeBase(kb), load_model(model, tagger=False))
        documents = [
            replace(note, mentions=tuple(pipeline.link(note.text, note.mentions)))
            for note in progress(with_entries(notes, entries), "Linking")
            if note.mentions
        ]
        linked = {document.name: iter(document.mentions) for document in documents}
        rows = [replace(entry, mention=next(linked[entry.filename])) for entry in entries]
        out.write(documents, pipeline.kb.describe, rows)


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    texts: Annotated[list[Path] | None, typer.Option(help="Unlabelled notes.")] = None,
    gold: Annotated[Path | None, typer.Option(help="A corpus in LivingNER's layout.")] = None,
    kb: KbOption = None,
    recipe: Annotated[str, typer.Option(help="A recipe's name, or a TOML file.")] = "default",
    encoder: Annotated[str | None, typer.Option(help="An encoder's name or folder.")] = None,
    only: Annotated[list[training.Stage] | None, typer.Option(help="Train just this.")] = None,
) -> None:
    """Train a tagger and a ranker from weak labels, gold labels or both.

    Example: taxalink train --texts notes/ -o model/
    """
    stages = only or list(training.Stage)
    training.require_extra(stages)
    if not texts and not gold:
        raise TaxalinkError("nothing to train on. Give --texts, --gold or both.")
    settings = load_recipe(recipe)
    settings = replace(settings, encoder=encoder or settings.encoder)
    notes, corpus = read_notes(texts or ()), read_corpus(gold) if gold else []
    training.train(output, notes, corpus, KnowledgeBase(kb), settings, stages)
    say(f"Wrote {output}")
