"""`taxalink label`."""

from typing import Annotated

import typer

from taxalink.corpus.output import FormatOption, Inputs, OutputOption, open_output
from taxalink.corpus.texts import read_notes
from taxalink.kb import KnowledgeBase
from taxalink.kb.commands import KbOption
from taxalink.labeling.es import FUNCTIONS
from taxalink.labeling.weak import Aggregator, label_notes
from taxalink.terminal import say


def label(
    inputs: Inputs,
    output: OutputOption = None,
    chosen: FormatOption = None,
    kb: KbOption = None,
    aggregator: Annotated[Aggregator, typer.Option(help="How votes combine.")] = Aggregator.HMM,
) -> None:
    """Make weak labels: run the labeling functions, and fit skweak's model to their votes.

    Example: taxalink label notes/ -o weak.tsv
    """
    notes, store = read_notes(inputs), KnowledgeBase(kb)
    with open_output(output, chosen, inputs) as out:
        labels = label_notes(notes, store, FUNCTIONS, aggregator)
        out.write(labels.documents, store.describe)
    count = sum(len(document.mentions) for document in labels.documents)
    say(f"Notes: {len(notes)}. Mentions: {count} by {aggregator}, {labels.union_size} by union.")
