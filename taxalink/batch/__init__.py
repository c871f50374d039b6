"""Annotating any number of notes: as a stream, on several cores, and on from where it stopped."""

from taxalink.batch.run import Run
from taxalink.batch.workers import Setup

__all__ = ["Run", "Setup"]
