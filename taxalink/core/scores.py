"""Precision, recall and F1, and how far a score would move on other notes."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Self

_RESAMPLES = 2000


@dataclass(frozen=True)
class Score:
    correct: int
    predicted: int
    gold: int

    @classmethod
    def of(cls, gold: Set[object], predicted: Set[object]) -> Self:
        return cls(len(gold & predicted), len(predicted), len(gold))

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float
    """`low` and `high` bound the central 95% of the scores on resamples of the notes."""


@dataclass(frozen=True)
class Comparison(Interval):
    p_value: float
    """Two-sided: how often a resample's difference is zero or has the opposite sign."""


def f1_interval(by_note: Sequence[tuple[int, int, int]]) -> Interval:
    """Return F1 and its bootstrap interval, from each note's correct, predicted and gold counts."""
    value, *resampled = _f1s(by_note)
    return Interval(value, *_central(resampled))


def f1_difference(
    ours: Sequence[tuple[int, int, int]], theirs: Sequence[tuple[int, int, int]]
) -> Comparison:
    """Return the difference in F1 by a paired bootstrap: both systems get the same resamples."""
    value, *resampled = (a - b for a, b in zip(_f1s(ours), _f1s(theirs), strict=True))
    against = min(sum(d <= 0 for d in resampled), sum(d >= 0 for d in resampled))
    return Comparison(value, *_central(resampled), min(1.0, 2 * (against + 1) / (_RESAMPLES + 1)))


def _f1s(by_note: Sequence[tuple[int, int, int]]) -> list[float]:
    """Return the F1 of the notes, then of each resample. The seed is fixed."""
    import numpy as np

    rng, counts = np.random.default_rng(0), np.array(by_note)
    draws = (rng.integers(len(counts), size=len(counts)) for _ in range(_RESAMPLES))
    totals = np.array([counts.sum(axis=0), *(counts[draw].sum(axis=0) for draw in draws)])
    return list(map(float, 2 * totals[:, 0] / np.maximum(1, totals[:, 1] + totals[:, 2])))


def _central(values: list[float]) -> tuple[float, float]:
    ordered, tail = sorted(values), len(values) // 40
    return ordered[tail], ordered[-1 - tail]
