"""`taxalink train` and `tune`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from taxalink import training
from taxalink.commands.guards import permissions, protect
from taxalink.commands.kb import KbOption
from taxalink.commands.notes import finish
from taxalink.commands.options import IdColumn, LfsOption, QuotesOption, SheetOption, TextColumn
from taxalink.corpus.columns import Layout
from taxalink.corpus.livingner import read_corpus, read_impact
from taxalink.corpus.texts import Notes
from taxalink.errors import TaxalinkError
from taxalink.files import check_target
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling.function_set import load_functions
from taxalink.models.recipe import Recipe, load_recipe
from taxalink.terminal import say

RecipeOption = Annotated[
    str, typer.Option(help="default, fast, accurate, sinai, flert, flert-impact, or a TOML file.")
]
EncoderOption = Annotated[str | None, typer.Option(help="An encoder's name or folder.")]


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    texts: Annotated[list[Path] | None, typer.Option(help="Unlabelled notes.")] = None,
    gold: Annotated[
        Path | None, typer.Option(help="A corpus in LivingNER's layout or brat's.")
    ] = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
    recipe: RecipeOption = "default",
    encoder: EncoderOption = None,
    only: Annotated[list[training.Stage] | None, typer.Option(help="Train just this.")] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: SheetOption = None,
    quotes: QuotesOption = None,
) -> None:
    """Train a tagger and a ranker from weak labels, gold or both; and impact, from its gold.

    Example: taxalink train --texts notes/ -o model/
    """
    training.require_extra(not only or training.Stage.NER in only)
    if not texts and not gold:
        raise TaxalinkError("nothing to train on. Give --texts, --gold or both.")
    settings = _recipe(recipe, encoder)
    read = Notes(texts or (), Layout(sheet, quotes, text_column, id_column))
    annotated = Notes([gold] if gold else [])
    check_target(output, folder=True)
    corpus = read_corpus(gold, annotated) if gold else []
    findings, functions = read_impact(gold) if gold else None, load_functions(lfs)
    store, allowed = KnowledgeBase(kb), permissions(output, read, annotated)
    training.train(output, read.read(), corpus, store, settings, only, functions, findings, allowed)
    say(f"Wrote {output}")
    finish(read, annotated)


def tune(
    output: Annotated[Path, typer.Option("--output", "-o", help="The recipe to write, as .toml.")],
    gold: Annotated[Path, typer.Option(help="A corpus in LivingNER's layout or brat's.")],
    trials: Annotated[int, typer.Option(min=1, help="In all, with those of earlier runs.")] = 20,
    kb: KbOption = None,
    lfs: LfsOption = None,
    recipe: RecipeOption = "sinai",
    encoder: EncoderOption = None,
) -> None:
    """Search for the tagger's best settings. Run it again to go on where it stopped.

    Example: taxalink tune --gold corpus/ -o tuned.toml
    """
    training.require_extra()
    if output.suffix != ".toml":
        raise TaxalinkError(f"{output}: a recipe is TOML. Give a name that ends in .toml.")
    protect(output, None, gold, lfs, Path(recipe))
    from taxalink.training import tuning

    settings, corpus = _recipe(recipe, encoder), read_corpus(gold)
    tuning.tune(output, corpus, KnowledgeBase(kb), load_functions(lfs), settings, trials)
    say(f"Wrote {output}. Train with: --recipe {output}")


def _recipe(name: str, encoder: str | None) -> Recipe:
    recipe = load_recipe(name)
    return replace(recipe, encoder=encoder or recipe.encoder)
