"""Learning impact from notes that are labelled as wholes."""

from collections.abc import Mapping, Sequence

import numpy as np

from taxalink.clinical.impact import Classifier, Features
from taxalink.corpus import Code, Mention
from taxalink.corpus.impact import AXES, Finding
from taxalink.linker.logistic import corrected

Case = tuple[Mapping[Mention, Features], Sequence[Finding]]
"""A note's organisms with their features, and its gold."""

_FREEDOM = 0.05
_YES_WEIGHT = 2.0  # there are few, and F1 gains from erring towards them


def supporting(findings: Sequence[Finding], axis: str) -> frozenset[Code]:
    return frozenset(c for f in findings if f.axis == axis for c in f.codes or ())


def fit_classifier(cases: Sequence[Case]) -> Classifier:
    """Correct the rules. The gold names codes, so each stands for its likeliest mention."""
    rules, weights = Classifier(), {}
    for axis in AXES:
        names, rows, labels = sorted(rules.weights[axis]), [], []
        for organisms, findings in cases:
            ranked = sorted(organisms.items(), key=lambda pair: rules.score(axis, pair[1]))
            for code, values in {mention.code: values for mention, values in ranked}.items():
                rows.append([values.get(name, 0.0) for name in names])
                labels.append(code in supporting(findings, axis))
        start = np.array([rules.weights[axis][name] for name in names])
        if any(labels):
            shares = [_YES_WEIGHT if label else 1.0 for label in labels]
            start = corrected(start, np.array(rows), labels, shares, _FREEDOM)
        weights[axis] = {name: round(float(w), 4) for name, w in zip(names, start, strict=True)}
    return Classifier(weights)
