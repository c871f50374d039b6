"""Training a model folder: weak labels first, then gold."""

from taxalink.pipeline.training.stages import Stage, require_extra, sampled, train

__all__ = ["Stage", "require_extra", "sampled", "train"]
