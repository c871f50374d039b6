"""`taxalink train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from taxalink import training
from taxalink.commands.options import LfsOption
from taxalink.corpus.livingner import read_corpus
from taxalink.corpus.texts import read_notes
from taxalink.errors import TaxalinkError
from taxalink.kb import KnowledgeBase
from taxalink.kb.commands import KbOption
from taxalink.labeling.function_set import load_functions
from taxalink.models.recipe import load_recipe
from taxalink.terminal import say


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    texts: Annotated[list[Path] | None, typer.Option(help="Unlabelled notes.")] = None,
    gold: Annotated[Path | None, typer.Option(help="A corpus in LivingNER's layout.")] = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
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
    training.train(output, notes, corpus, KnowledgeBase(kb), settings, stages, load_functions(lfs))
    say(f"Wrote {output}")
