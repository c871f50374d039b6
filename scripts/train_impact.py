"""Remake the bundled correction to the impact rules from the labels in data/context/."""

import argparse
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

import taxalink
from benchmarks.context_labels import DATA, by_offset, labelled
from taxalink.clinical.attributes import with_context
from taxalink.clinical.impact.classifier import (
    LEARNED,
    RULES,
    Features,
    features,
    words_and_lineage,
)
from taxalink.core import AXES, linear
from taxalink.formats.livingner import read_impact
from taxalink.kb import CORE

_REGULARISATION, _YES_WEIGHT = 15.0, 1.25
_LEAST_WEIGHT = 0.02  # smaller ones are left out

Example = tuple[Features, Sequence[str]]


def examples(corpus: Path) -> Iterator[Example]:
    """Yield each mention's features and axes. The corpus's own labels outrank the model's."""
    pipeline, gold = taxalink.load(kb=CORE, language="es"), read_impact(corpus / "training")
    for part in ("background", "training"):
        for document in by_offset(DATA / "labels" / f"{part}.tsv", corpus / part, "es"):
            note, mentions, answers = labelled(document, pipeline)
            found = features(note, read := with_context(note, mentions))
            for plain, m in zip(mentions, read, strict=True):
                if m.code and m in found and plain in answers:
                    axes: Sequence[str] = answers[plain].impact
                    if part == "training" and document.name in gold:
                        axes = [f.axis for f in gold[document.name] if m.code in (f.codes or ())]
                    values = {k: float(v) for k, v in found[m].items() if "learned" not in k}
                    yield values | words_and_lineage(note, note.span(m.start, m.end), m.code), axes


def correction(labelled: Sequence[Example], axis: str) -> Features:
    """Fit a logistic regression whose offset is the rules' score."""
    vectorizer = DictVectorizer()
    inputs = vectorizer.fit_transform([values for values, _ in labelled])
    offsets = np.array([linear.score(RULES[axis], values) for values, _ in labelled])
    yes = np.array([axis in axes for _, axes in labelled], dtype=float)
    shares = 1 + (_YES_WEIGHT - 1) * yes

    def loss(weights: Any) -> tuple[float, Any]:
        odds = offsets + inputs @ weights
        value = shares @ (np.logaddexp(0, odds) - yes * odds)
        slope = inputs.T @ (shares * (expit(odds) - yes))
        return value + _REGULARISATION * weights @ weights / 2, slope + _REGULARISATION * weights

    fitted = minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
    named = zip(vectorizer.feature_names_, fitted, strict=True)
    return {name: round(float(w), 2) for name, w in named if abs(w) >= _LEAST_WEIGHT}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="It holds training/ and background/.")
    read = list(examples(parser.parse_args().corpus))
    learned = {axis: correction(read, axis) for axis in AXES}
    LEARNED.write_text(json.dumps(learned, sort_keys=True) + "\n", "utf-8")
    print(f"Wrote {LEARNED} from {len(read)} mentions.")
