"""Logistic regression that starts from given weights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

_OFFSET_SCALE = 10.0


def corrected(
    start: NDArray[np.float64],
    values: NDArray[np.float64],
    labels: Sequence[bool],
    shares: Sequence[float],
    regularisation: float,
    free: NDArray[np.bool_] | None = None,
) -> NDArray[np.float64]:
    """Weights fitted to the examples. A feature that they never show keeps its starting weight.

    `regularisation` pulls the weights towards `start`. With the mask `free`, only those weights
    change. Without it, `start` may also be rescaled as a whole.
    """
    # scikit-learn has no offset term, so the starting score is a column. It is scaled up so that
    # the penalty barely affects it, while the other columns' corrections are pulled towards zero.
    inputs = np.column_stack(
        [_OFFSET_SCALE * values @ start, values if free is None else values * free]
    )
    # Two pseudo-examples, weighted as a score of 1 predicts, hold that column's factor near 1.
    pseudo, positive = _OFFSET_SCALE * np.eye(1, inputs.shape[1]), 1 / (1 + np.exp(-1))
    strength = 20 if free is None else 1000 * len(values)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", C=1 / regularisation)
    weights = [*shares, strength * positive, strength * (1 - positive)]
    model.fit(np.vstack([inputs, pseudo, pseudo]), [*labels, True, False], weights)
    factor, *corrections = model.coef_[0]
    return np.asarray((_OFFSET_SCALE * factor if free is None else 1) * start + corrections)
