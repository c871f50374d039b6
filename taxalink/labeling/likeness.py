"""Scoring how like the certain surface forms others are, by one view, such as their contexts."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEWEST_SURE = 10
_FOLDS = 5
_MOST_UNSURE = 10_000  # to learn from
_TOLERANCE = 0.1  # liblinear's own default for the dual problem
_FAMILY = 5  # letters; words that share a prefix this long stay in one fold


def log_ratios(keys: Sequence[str], rows: Any, sure: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the log of how much likelier each form's row is among the `sure` than the rest.

    A form is scored by a classifier that saw neither it nor its inflections, so an uncertain one is
    not penalised for its missing label. Features that cannot tell the sure apart give about 0.
    """
    from sklearn.linear_model import LogisticRegression

    folds = np.array([zlib.crc32(key[:_FAMILY].encode()) % _FOLDS for key in keys])
    scores = np.zeros((len(keys), 1))
    if min(sure.sum(), (~sure).sum()) < FEWEST_SURE:
        return scores[:, 0]
    sample = sure | (np.random.default_rng(0).random(len(keys)) < _MOST_UNSURE / len(keys))
    for fold in np.unique(folds):
        if len(np.unique(sure[seen := sample & (folds != fold)])) == 2:
            model = LogisticRegression(
                class_weight={True: 10},
                solver="liblinear",
                dual=True,
                tol=_TOLERANCE,
                random_state=0,
            )
            found = model.fit(rows[seen], sure[seen]).decision_function(rows[folds == fold])
            scores[folds == fold, 0] = found - np.median(found)
    calibration = LogisticRegression(class_weight="balanced").fit(scores, sure)
    return np.asarray(calibration.decision_function(scores) * (calibration.coef_[0, 0] > 0))
