"""The official LivingNER scores."""

from taxalink.evaluation.scores import Report, Score, evaluate

__all__ = ["Report", "Score", "evaluate"]
