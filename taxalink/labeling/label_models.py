"""Label models: from the votes of many notes to the probability that each vote is right."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Protocol

from taxalink.labeling.aggregation import MIN_PROBABILITY, Estimate
from taxalink.labeling.note_votes import NoteVotes
from taxalink.support.errors import TaxalinkError


class LabelModel(Protocol):
    def __call__(self, notes: Sequence[NoteVotes], /) -> Estimate:
        """Fit to the notes, and give a probability for each of each note's `votes`."""


def hmm(notes: Sequence[NoteVotes]) -> Estimate:
    """Estimate each vote's precision. skweak's hidden Markov model then settles their conflicts."""
    from taxalink.labeling import skweak_adapter
    from taxalink.labeling.reliability import reliability

    estimated, weights = reliability(notes)
    each = [
        dict(zip(n.votes, found, strict=True)) for n, found in zip(notes, estimated, strict=True)
    ]
    credible = [[vote for vote, p in found.items() if p >= MIN_PROBABILITY] for found in each]
    for found, votes, settled in zip(each, credible, skweak_adapter.hmm(credible), strict=True):
        found.update((vote, min(p, found[vote])) for vote, p in zip(votes, settled, strict=True))
    return Estimate([list(found.values()) for found in each], weights)


def majority(notes: Sequence[NoteVotes]) -> Estimate:
    """skweak's majority voter. A span needs more functions in favour than against."""
    from taxalink.labeling import skweak_adapter

    shares = skweak_adapter.majority([note.votes for note in notes])
    for note, found in zip(notes, shares, strict=True):
        voters = Counter((vote.start, vote.end, vote.label) for vote in note.votes)
        for number, vote in enumerate(note.votes):
            if len(note.against.get(vote, ())) >= voters[vote.start, vote.end, vote.label]:
                found[number] = 0.0
    return Estimate(shares)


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
