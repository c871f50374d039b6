"""Label models: from the votes of many notes to the probability that each vote is right."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from taxalink.errors import TaxalinkError
from taxalink.labeling.aggregation import Estimate
from taxalink.labeling.note_votes import NoteVotes


class LabelModel(Protocol):
    def __call__(self, notes: Sequence[NoteVotes], /) -> Estimate:
        """Fit to the notes, and give a probability for each of each note's `votes`."""


def hmm(notes: Sequence[NoteVotes]) -> Estimate:
    """skweak's hidden Markov model."""
    from taxalink.labeling import skweak_adapter

    return skweak_adapter.hmm(notes)


def majority(notes: Sequence[NoteVotes]) -> Estimate:
    """skweak's majority voter."""
    from taxalink.labeling import skweak_adapter

    return skweak_adapter.majority(notes)


def union(notes: Sequence[NoteVotes]) -> Estimate:
    """Every vote is taken as right."""
    return Estimate([[1.0] * len(note.votes) for note in notes])


LABEL_MODELS: Mapping[str, LabelModel] = {"hmm": hmm, "vote": majority, "union": union}


def get_label_model(wanted: LabelModel | str) -> LabelModel:
    if not isinstance(wanted, str):
        return wanted
    if wanted not in LABEL_MODELS:
        raise TaxalinkError(f"no aggregator is called {wanted!r}. Use: {', '.join(LABEL_MODELS)}.")
    return LABEL_MODELS[wanted]
