"""Annotating any number of notes as a stream, on several cores, with resumable runs."""

from taxalink.pipeline.batch.run import Run
from taxalink.pipeline.batch.workers import Setup

__all__ = ["Run", "Setup"]
