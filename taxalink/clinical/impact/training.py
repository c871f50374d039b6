"""Training the clinical impact models from note-level labels."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from taxalink.clinical.impact.classifier import RULES, Classifier, Features
from taxalink.core import AXES, Code, Document, Label, Mention, linear
from taxalink.core.scores import Comparison, f1_difference
from taxalink.formats.impact import Finding
from taxalink.kb import Store
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.models.recipe import Recipe

log = logging.getLogger(__name__)

Findings = Mapping[str, Sequence[Finding]]
"""The gold findings by note name. A note that is missing is unlabelled."""
Case = tuple[Mapping[Mention, Features], Sequence[Finding]]
"""A note's organisms with their features, and its gold findings."""

_FOLDS = 5
_REGULARISATION = 20.0
_YES_WEIGHT = 2.0  # positives are rare, and F1 gains from erring towards them


def fit_classifier(cases: Sequence[Case]) -> Classifier:
    """Return the rule weights, refitted on each axis where that wins on held-out notes.

    F1 must improve both for Yes or No and with codes, each with a 95% interval above zero.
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
    """Return the cross-validated F1 gain over the rules: for Yes or No, then with codes."""
    rules, trained, untrained = Classifier(), [], []
    for fold in range(_FOLDS):
        rest = [case for n, case in enumerate(cases) if n % _FOLDS != fold]
        fitted = Classifier({axis: _corrected(rest, axis)})
        trained += [_counts(fitted, axis, case) for case in cases[fold::_FOLDS]]
        untrained += [_counts(rules, axis, case) for case in cases[fold::_FOLDS]]
    return list(map(f1_difference, zip(*trained, strict=True), zip(*untrained, strict=True)))


def _counts(classifier: Classifier, axis: str, case: Case) -> list[tuple[int, int, int]]:
    """Count a note's correct, predicted and gold answers: for Yes or No, then with codes."""
    organisms, gold = case
    codes = frozenset(
        m.code for m, v in organisms.items() if m.code and classifier.score(axis, v) > 0
    )
    answers = [finding.codes for finding in gold if finding.axis == axis][-1:]
    yes, wanted = bool(codes), len(answers)
    return [(yes * wanted, yes, wanted), (yes and codes in answers, yes, wanted)]


def _corrected(cases: Sequence[Case], axis: str) -> Features:
    """Fit an axis's weights. The gold has only codes, so each uses its best-scoring mention."""
    rules, rows, labels = Classifier(), [], []
    for organisms, findings in cases:
        ranked = sorted(organisms.items(), key=lambda pair: rules.score(axis, pair[1]))
        for code, values in {mention.code: values for mention, values in ranked}.items():
            rows.append(values)
            labels.append(code in _supporting(findings, axis))
    if not any(labels):
        return RULES[axis]
    return linear.refit(RULES[axis], rows, labels, _REGULARISATION, positive_weight=_YES_WEIGHT)


def fit_taggers(
    folder: Path,
    gold: Sequence[Document],
    findings: Findings,
    kb: Store,
    functions: FunctionSet,
    weights: Weights,
    recipe: Recipe,
) -> None:
    """Write a tagger for each axis into `folder`."""
    from taxalink.models.export import export
    from taxalink.models.network import Network, load_encoder
    from taxalink.models.phases import Preparation
    from taxalink.models.tags import TagSet
    from taxalink.models.trainer import Trainer

    recipe = replace(recipe, use_votes=False)
    for axis in AXES:
        log.info(f"Training the tagger for {axis}")
        notes = [_marked(note, findings[note.name], axis) for note in gold]
        encoder, windows = load_encoder(recipe)
        network = Network(encoder, TagSet(), recipe)
        preparation = Preparation(kb, functions, weights, windows, network.tag_set, recipe)
        phases = preparation.phases([], notes)
        Trainer(network, recipe).fit(phases)
        export(network, None, windows, recipe, phases, folder / axis)


def _marked(note: Document, findings: Sequence[Finding], axis: str) -> Document:
    codes = _supporting(findings, axis)
    kept = (m for m in note.mentions if m.label.is_organism and m.code in codes)
    return note.with_mentions(m.with_label(Label.SPECIES) for m in kept)


def _supporting(findings: Sequence[Finding], axis: str) -> frozenset[Code]:
    return frozenset(c for f in findings if f.axis == axis for c in f.codes or ())
