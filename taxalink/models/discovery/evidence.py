"""Weighing the evidence for a candidate."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

WEIGHTS: dict[str, dict[str, float]] = tomllib.loads(
    Path(__file__).with_name("weights.toml").read_text("utf-8")
)


def weighed(kind: str, features: Mapping[str, Values]) -> Values:
    """Each candidate's probability, by that table of `weights.toml`. A missing feature is 0."""
    weights = WEIGHTS[kind]
    odds = sum((weights.get(name, 0.0) * each for name, each in features.items()), weights["bias"])
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -30, 30))))
