"""Logistic regression that starts from given weights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

_STRETCH = 10.0


def corrected(
    start: NDArray[np.float64],
    values: NDArray[np.float64],
    labels: Sequence[bool],
    shares: Sequence[float],
    regularisation: float,
    free: NDArray[np.bool_] | None = None,
) -> NDArray[np.float64]:
    """Weights fitted to the examples. A feature that they never show keeps its starting weight.

    `regularisation` pulls them to `start`. With `free`, only those weights move. Without it, all
    may be scaled too.
    """
    # scikit-learn has no offset. The first score goes in as a column, stretched so that the
    # penalty leaves it free, while the other columns' corrections are pulled towards zero.
    inputs = np.column_stack([_STRETCH * values @ start, values if free is None else values * free])
    # Made-up examples, won as often as a score of 1 predicts, hold that column's factor near 1.
    pin, won = _STRETCH * np.eye(1, inputs.shape[1]), 1 / (1 + np.exp(-1))
    heavy = 20 if free is None else 1000 * len(values)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", C=1 / regularisation)
    weights = [*shares, heavy * won, heavy * (1 - won)]
    model.fit(np.vstack([inputs, pin, pin]), [*labels, True, False], weights)
    trust, *corrections = model.coef_[0]
    return np.asarray((_STRETCH * trust if free is None else 1) * start + corrections)
