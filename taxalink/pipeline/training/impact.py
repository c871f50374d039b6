"""Deciding on held-out notes whether the trained impact stage is kept."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from taxalink.clinical.impact.classifier import Classifier, features
from taxalink.clinical.impact.taggers import AxisTaggers
from taxalink.clinical.impact.training import Case, Findings, fit_classifier, fit_taggers
from taxalink.core import Document
from taxalink.core.scores import Score
from taxalink.formats.impact import findings_of
from taxalink.models.folder import CLASSIFIER
from taxalink.models.recipe import Recipe
from taxalink.pipeline.annotating import Pipeline
from taxalink.pipeline.evaluation.scores import score_impact
from taxalink.pipeline.training.checks import Check, leave_out, total
from taxalink.pipeline.training.held_out import FEWEST_NOTES, distinct, set_aside
from taxalink.pipeline.training.stack import Stack
from taxalink.support.progress import progress

_STAGE = "the training of clinical impact"


def cases(gold: Sequence[Document], findings: Findings, pipeline: Pipeline) -> list[Case]:
    """With the mentions that the pipeline finds, since those are what the classifier will get."""
    found: list[Case] = []
    for document in progress([note for note in gold if note.name in findings], "Reading impact"):
        note, mentions = pipeline.read(document.text, document.name)
        found.append((features(note, mentions), findings[document.name]))
    return found


def fit_impact(
    folder: Path, gold: Sequence[Document], findings: Findings, before: Stack, recipe: Recipe
) -> bool:
    """Write the stage to `folder` if it is better than the rules, and return whether it is."""
    notes = distinct(note for note in gold if note.name in findings)
    if len(notes) < FEWEST_NOTES:
        leave_out(
            _STAGE,
            f"it takes {FEWEST_NOTES} different notes with impact labels to tell if it helps.",
        )
        return False
    folder.mkdir()
    if recipe.impact_taggers:
        training, held_out = set_aside(notes, recipe.seed)
        rules = before.pipeline
        fit_taggers(folder, training, findings, rules.kb, rules.functions, rules.weights, recipe)
        after = before.adding(impact=AxisTaggers(folder))
        check = Check(_scores(before, held_out, findings), _scores(after, held_out, findings))
        kept = check.keeps(_STAGE, from_gold=True)
    else:
        classifier = fit_classifier(cases(notes, findings, before.pipeline))
        classifier.save(folder / CLASSIFIER)
        kept = classifier != Classifier()
    if not kept:
        shutil.rmtree(folder)
    return kept


def _scores(stack: Stack, notes: Sequence[Document], findings: Findings) -> list[Score]:
    """Return each note's score over all the axes, for Yes or No and with codes together."""
    reports = (
        score_impact({"": list(findings[n.name])}, {"": findings_of(stack.pipeline.annotated(n))})
        for n in notes
    )
    return [total([s for task in r.scores.values() for s in task.values()]) for r in reports]
