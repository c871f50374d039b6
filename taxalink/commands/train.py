"""`taxalink train`, `tune` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

from taxalink import api
from taxalink.commands.options import Rules, Tables, fail_if_skipped
from taxalink.commands.terminal import say
from taxalink.core.labels import chosen_labels
from taxalink.formats.notes import Notes
from taxalink.models.recipe import load_recipe
from taxalink.pipeline import training
from taxalink.pipeline.guards import protect
from taxalink.pipeline.training.gold import Gold, is_corpus
from taxalink.support.errors import TaxalinkError

RecipeOption = Annotated[
    str,
    typer.Option(
        help="default, fast, accurate, portable, sinai, flert, flert-impact, or a TOML file."
    ),
]
EncoderOption = Annotated[str | None, typer.Option(help="An encoder's name or folder.")]


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    rules: Rules,
    tables: Tables,
    texts: Annotated[list[str] | None, typer.Option(help="Unlabelled notes.")] = None,
    gold: Annotated[
        Path | None,
        typer.Option(help="A corpus, an annotation tool's export, corrections, or mentions."),
    ] = None,
    recipe: RecipeOption = "default",
    encoder: EncoderOption = None,
    only: Annotated[list[training.Stage] | None, typer.Option(help="Train just this.")] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="The gold covers only its annotated sentences.")
    ] = False,
) -> None:
    """Train a tagger and a ranker from weak labels, gold or both; and context and impact.

    Each stage is scored on held-out gold, and one that does not help is left out.

    Example: taxalink train --texts notes/ -o model/
    """
    notes = tables.notes(texts or ())
    corpus = Notes([gold] if gold and is_corpus(gold) else [])
    api.train(
        notes if texts else None,
        output=output,
        gold=corpus if corpus.inputs else gold,
        recipe=recipe,
        encoder=encoder,
        only=only,
        partial=partial,
        **rules._asdict(),
    )
    fail_if_skipped(notes, corpus)


def tune(
    output: Annotated[Path, typer.Option("--output", "-o", help="The recipe to write, as .toml.")],
    gold: Annotated[Path, typer.Option(help="A corpus folder, or an annotation tool's export.")],
    rules: Rules,
    trials: Annotated[int, typer.Option(min=1, help="In all, with those of earlier runs.")] = 20,
    recipe: RecipeOption = "sinai",
    encoder: EncoderOption = None,
) -> None:
    """Search around a recipe for better settings. Run it again to go on where it stopped.

    Example: taxalink tune --gold corpus/ -o tuned.toml
    """
    training.require_extra()
    if output.suffix != ".toml":
        raise TaxalinkError(f"{output}: a recipe is TOML. Give a name that ends in .toml.")
    protect(output, None, gold, rules.lfs, Path(recipe))
    from taxalink.models import tuning

    settings, labels = load_recipe(recipe, encoder), chosen_labels(rules.labels)
    corpus = [note.with_labels(labels) for note in Gold.read(gold).documents]
    tuning.tune(output, corpus, *rules.open(), settings, trials)
    say(f"Wrote {output}. Train with: --recipe {output}")


def export(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
) -> None:
    """Write a tagger for transformers.pipeline. Train it with --recipe portable.

    Example: taxalink export model/ -o exported/
    """
    api.export(model, output)
