"""Training the impact stage, from notes that are labelled as wholes."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from taxalink.clinical.impact.classifier import RULES, Classifier, Features, features
from taxalink.clinical.impact.taggers import AxisTaggers
from taxalink.core import AXES, Code, Document, Label, Mention
from taxalink.core.scores import Comparison, Score, f1_difference
from taxalink.formats.impact import Finding, findings_of
from taxalink.models.recipe import Recipe
from taxalink.pipeline.annotating import Pipeline
from taxalink.pipeline.evaluation.scores import score_impact
from taxalink.pipeline.model import CLASSIFIER
from taxalink.pipeline.training.checks import Check, leave_out, total
from taxalink.pipeline.training.held_out import FEWEST_NOTES, FOLDS, distinct, set_aside
from taxalink.pipeline.training.logistic import corrected
from taxalink.pipeline.training.stack import Stack
from taxalink.support.progress import progress

log = logging.getLogger(__name__)

Findings = Mapping[str, Sequence[Finding]]
"""By note. Those that it lacks are unlabelled."""
Case = tuple[Mapping[Mention, Features], Sequence[Finding]]
"""A note's organisms with their features, and its gold."""

_STAGE = "the training of clinical impact"
_REGULARISATION = 20.0
_YES_WEIGHT = 2.0  # there are few, and F1 gains from erring towards them


def _supporting(findings: Sequence[Finding], axis: str) -> frozenset[Code]:
    return frozenset(c for f in findings if f.axis == axis for c in f.codes or ())


def fit_classifier(cases: Sequence[Case]) -> Classifier:
    """The rules, with a trained correction on each axis where it beats them on held-out notes.

    It must gain both on Yes or No and with codes, each with a 95% interval above zero.
    """
    weights = dict(RULES)
    for axis in AXES:
        if not any(_supporting(findings, axis) for _, findings in cases):
            log.info(f"{axis}: kept the rules. No note has a code for it.")
            continue
        gains = _held_out_gains(cases, axis)
        if wins := all(gain.low > 0 for gain in gains):
            weights[axis] = _corrected(cases, axis)
        plain, coded = (f"{g.value:+.2f} ({g.low:+.2f} to {g.high:+.2f})" for g in gains)
        log.info(
            f"{axis}: kept the {'trained weights' if wins else 'rules'}. On held-out notes, "
            f"training changes F1 by {plain}, and with codes by {coded}."
        )
    return Classifier(weights)


def _held_out_gains(cases: Sequence[Case], axis: str) -> list[Comparison]:
    """Training's gain in F1 over the rules, by cross-validation: for Yes or No, then with codes."""
    rules, trained, untrained = Classifier(), [], []
    for fold in range(FOLDS):
        rest = [case for n, case in enumerate(cases) if n % FOLDS != fold]
        fitted = Classifier({axis: _corrected(rest, axis)})
        trained += [_counts(fitted, axis, case) for case in cases[fold::FOLDS]]
        untrained += [_counts(rules, axis, case) for case in cases[fold::FOLDS]]
    return list(map(f1_difference, zip(*trained, strict=True), zip(*untrained, strict=True)))


def _counts(classifier: Classifier, axis: str, case: Case) -> list[tuple[int, int, int]]:
    """A note's correct, predicted and gold answers: for Yes or No, then with codes."""
    organisms, gold = case
    codes = frozenset(
        m.code for m, v in organisms.items() if m.code and classifier.score(axis, v) > 0
    )
    report = score_impact({"": list(gold)}, {"": [Finding(axis, codes)] if codes else []})
    return [(s[axis].correct, s[axis].predicted, s[axis].gold) for s in report.scores.values()]


def _corrected(cases: Sequence[Case], axis: str) -> Features:
    """An axis's fitted weights. The gold names codes, so each stands for its likeliest mention."""
    rules, names, rows, labels = Classifier(), sorted(RULES[axis]), [], []
    for organisms, findings in cases:
        ranked = sorted(organisms.items(), key=lambda pair: rules.score(axis, pair[1]))
        for code, values in {mention.code: values for mention, values in ranked}.items():
            rows.append([values.get(name, 0.0) for name in names])
            labels.append(code in _supporting(findings, axis))
    weights = np.array([RULES[axis][name] for name in names])
    if any(labels):
        shares = [_YES_WEIGHT if label else 1.0 for label in labels]
        weights = corrected(weights, np.array(rows), labels, shares, _REGULARISATION)
    return {name: round(float(w), 4) for name, w in zip(names, weights, strict=True)}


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
        fit_taggers(folder, training, findings, before.pipeline, recipe)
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


def fit_taggers(
    folder: Path, gold: Sequence[Document], findings: Findings, pipeline: Pipeline, recipe: Recipe
) -> None:
    """Write a tagger for each axis into `folder`."""
    from taxalink.models.export import export
    from taxalink.models.network import Network, load_encoder
    from taxalink.models.tags import TagSet
    from taxalink.models.trainer import Trainer
    from taxalink.pipeline.training.phases import Preparation

    recipe = replace(recipe, use_votes=False)
    for axis in AXES:
        log.info(f"Training the tagger for {axis}")
        notes = [_marked(note, findings[note.name], axis) for note in gold]
        encoder, windows = load_encoder(recipe)
        network = Network(encoder, TagSet(), recipe)
        stages = pipeline.kb, pipeline.functions, pipeline.weights
        phases = Preparation(*stages, windows, network.tag_set, recipe).phases([], notes)
        Trainer(network, recipe).fit(phases)
        export(network, None, windows, recipe, phases, folder / axis)


def _marked(note: Document, findings: Sequence[Finding], axis: str) -> Document:
    codes = _supporting(findings, axis)
    kept = (m for m in note.mentions if m.label.is_organism and m.code in codes)
    return note.with_mentions(m.with_label(Label.SPECIES) for m in kept)
