"""Weighing the evidence for a candidate."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from taxalink.core import linear

Values = NDArray[np.float64]

WEIGHTS: dict[str, dict[str, float]] = tomllib.loads(
    Path(__file__).with_name("weights.toml").read_text("utf-8")
)


def weighed(kind: str, features: Mapping[str, Values]) -> Values:
    """Return each candidate's probability by a table of `weights.toml`. A missing feature is 0."""
    odds = linear.score(WEIGHTS[kind], {"bias": 1.0, **features})
    return np.asarray(linear.sigmoid(np.clip(odds, -30, 30)))
