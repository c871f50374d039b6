"""Training the impact stage."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from taxalink.clinical.impact import features
from taxalink.clinical.training import Case, fit_classifier, supporting
from taxalink.corpus import Document, Label
from taxalink.corpus.impact import AXES, Finding
from taxalink.model_folder import CLASSIFIER
from taxalink.models.recipe import Recipe
from taxalink.pipeline import Pipeline
from taxalink.terminal import progress, say

Findings = Mapping[str, Sequence[Finding]]
"""By note. Those that it lacks are unlabelled."""


def cases(gold: Sequence[Document], findings: Findings, pipeline: Pipeline) -> list[Case]:
    """With the mentions that the pipeline finds, since those are what the classifier will get."""
    found: list[Case] = []
    for document in progress([note for note in gold if note.name in findings], "Reading impact"):
        note, mentions = pipeline.read(document.text, document.name)
        found.append((features(note, mentions), findings[document.name]))
    return found


def fit_impact(
    folder: Path, gold: Sequence[Document], findings: Findings, pipeline: Pipeline, recipe: Recipe
) -> None:
    folder.mkdir()
    if not recipe.impact_taggers:
        fit_classifier(cases(gold, findings, pipeline)).save(folder / CLASSIFIER)
        return
    from taxalink.models.export import export
    from taxalink.models.network import load_encoder
    from taxalink.models.training import Trainer
    from taxalink.training.phases import Preparation

    recipe = replace(recipe, use_votes=False)
    for axis in AXES:
        say(f"Training the tagger for {axis}")
        notes = [_marked(note, findings[note.name], axis) for note in gold if note.name in findings]
        network, windows = load_encoder(recipe)
        stages = pipeline.kb, pipeline.functions, pipeline.model.weights
        Trainer(network, recipe).fit(Preparation(*stages, windows, recipe).phases([], notes))
        export(network, None, windows, recipe, folder / axis)


def _marked(note: Document, findings: Sequence[Finding], axis: str) -> Document:
    codes = supporting(findings, axis)
    kept = (m for m in note.mentions if m.label == Label.SPECIES and m.code in codes)
    return replace(note, mentions=tuple(kept))
