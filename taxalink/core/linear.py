"""Log-linear models whose weights are plain data: scoring, and fitting from given weights."""

from collections.abc import Collection, Mapping, Sequence
from math import e, exp, log
from typing import Any, TypeVar

Features = Mapping[str, float]
T = TypeVar("T")

_OFFSET_SCALE = 10.0


def score(weights: Features, features: Mapping[str, Any]) -> Any:
    """Return the weighted sum of numbers, or of arrays. A feature with no weight is ignored."""
    return sum([weights[name] * value for name, value in features.items() if name in weights])


def ranked(weights: Features, options: Mapping[T, Features]) -> list[tuple[T, float]]:
    """Return each option's probability, highest first. The rest is that of choosing none."""
    odds = {option: exp(score(weights, features)) for option, features in options.items()}
    total = 1 + sum(odds.values())
    return sorted(((o, each / total) for o, each in odds.items()), key=lambda p: (-p[1], str(p[0])))


def sigmoid(odds: Any) -> Any:
    """Return the probability for some log-odds, or an array of them."""
    return 1 / (1 + e**-odds)


def log_odds(probability: float) -> float:
    """Return the log-odds of a probability, kept finite at 0 and 1."""
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return log(probability / (1 - probability))


def refit(
    weights: Features,
    examples: Sequence[Features],
    labels: Sequence[bool],
    regularisation: float,
    *,
    positive_weight: float = 1.0,
    fixed: Collection[str] = (),
) -> dict[str, float]:
    """Fit a logistic regression whose penalty pulls towards `weights`, and return its weights.

    The `fixed` features keep their weights. If there are none, all may also be rescaled together.
    """
    import numpy as np
    from sklearn.linear_model import LogisticRegression

    names = sorted(weights)
    start = np.array([weights[name] for name in names])
    values = np.array([[each.get(name, 0.0) for name in names] for each in examples], dtype=float)
    free = np.array([name not in fixed for name in names])
    # scikit-learn has no offset term, so the starting score is a column. It is scaled up so that
    # the penalty barely affects it, while the other columns' corrections are pulled towards zero.
    inputs = np.column_stack([_OFFSET_SCALE * values @ start, values * free])
    # Two pseudo-examples, weighted as a score of 1 predicts, hold that column's factor near 1.
    pseudo, strength = (
        _OFFSET_SCALE * np.eye(1, inputs.shape[1]),
        1000 * len(values) if fixed else 20,
    )
    shares = [positive_weight if label else 1.0 for label in labels]
    shares += strength * sigmoid(1), strength * sigmoid(-1)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", C=1 / regularisation)
    model.fit(np.vstack([inputs, pseudo, pseudo]), [*labels, True, False], shares)
    factor, *corrections = model.coef_[0]
    fitted = (1 if fixed else _OFFSET_SCALE * factor) * start + corrections
    return {name: round(float(weight), 4) for name, weight in zip(names, fitted, strict=True)}
