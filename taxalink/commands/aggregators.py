"""The label models as the command line offers them."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from importlib import import_module

from taxalink.labeling.aggregation import Estimate
from taxalink.labeling.label_models import LABEL_MODELS, LabelModel, union
from taxalink.labeling.note_votes import NoteVotes

Aggregator = StrEnum("Aggregator", list(LABEL_MODELS))  # type: ignore[misc]
HMM = Aggregator("hmm")


def without_torch(name: str) -> LabelModel:
    """skweak imports spaCy, which takes seconds to import torch if it is installed.

    spaCy then does without it for good, so this is for a process whose functions have all run once.
    """
    model = LABEL_MODELS[name]

    def fit(notes: Sequence[NoteVotes]) -> Estimate:
        if model is not union and "torch" not in sys.modules:
            sys.modules["torch"] = None  # type: ignore[assignment]
            try:
                import_module("thinc.compat")
            finally:
                del sys.modules["torch"]
        return model(notes)

    fit.__name__ = str(name)
    return fit
