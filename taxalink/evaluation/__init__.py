"""The official LivingNER scores, and error analysis."""

from taxalink.evaluation.scores import Report, Score

__all__ = ["Report", "Score"]
