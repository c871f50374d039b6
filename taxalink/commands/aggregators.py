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
    """Return the named label model, wrapped so that spaCy is imported without torch.

    skweak imports spaCy, which spends seconds on importing torch if that is installed. spaCy cannot
    use torch afterwards, so the wrapper acts only once the labeling functions have run.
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
