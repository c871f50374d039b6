"""Weak labels for a set of notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from taxalink.corpus import Document
from taxalink.labeling.aggregation import THRESHOLD, Weights, resolve, union
from taxalink.labeling.ballot import Ballot
from taxalink.labeling.function_set import FunctionSet
from taxalink.names import Resolver
from taxalink.terminal import progress


class Aggregator(StrEnum):
    HMM = "hmm"
    VOTE = "vote"
    UNION = "union"


@dataclass(frozen=True)
class WeakLabels:
    documents: list[Document]
    ballots: list[Ballot]
    weights: Weights
    """What the HMM learned, in the form that `annotate` uses. Other aggregators learn nothing."""

    def by_union(self) -> list[Document]:
        """The labels of a plain union of the same votes."""
        return aggregate(self.documents, self.ballots, Aggregator.UNION).documents

    def warnings(self, functions: FunctionSet) -> Iterator[str]:
        """About the user's functions that had no effect."""
        fired = {vote.function.name for ballot in self.ballots for vote in ballot.cast}
        for function in functions:
            weight = self.weights.by_function.get(function.name, 1.0)
            if not function.built_in and function.name not in fired:
                yield str(function.error("found nothing in these notes."))
            elif weight < THRESHOLD and not function.trusted:
                yield str(
                    function.error(
                        f"mostly marks everyday words, so its weight is {weight:.2f} and its votes "
                        "do not stand alone. If they are right, declare it with trusted=True."
                    )
                )


def label_notes(
    documents: Sequence[Document],
    kb: Resolver,
    functions: FunctionSet,
    aggregator: Aggregator = Aggregator.HMM,
) -> WeakLabels:
    # Each note is dropped once it has voted: its tokens take many times the memory of its text.
    ballots = [Ballot.of(*functions.vote(note, kb)) for note in progress(documents, "Voting")]
    return aggregate(documents, ballots, aggregator)


def aggregate(
    documents: Sequence[Document], ballots: list[Ballot], aggregator: Aggregator
) -> WeakLabels:
    weights = Weights({})
    if aggregator == Aggregator.UNION:
        beliefs = [union(ballot.votes) for ballot in ballots]
    else:
        from taxalink.labeling import skweak_adapter

        if aggregator == Aggregator.VOTE:
            beliefs = skweak_adapter.majority(ballots)
        else:
            beliefs, weights = skweak_adapter.hmm(ballots, [note.text for note in documents])
    labelled = [
        replace(note, mentions=resolve(note.text, ballot.votes, belief))
        for note, ballot, belief in zip(documents, ballots, beliefs, strict=True)
    ]
    return WeakLabels(labelled, ballots, weights)
