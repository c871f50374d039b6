"""Weak labels for a set of notes."""

import logging
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

from taxalink.core import Document, Label
from taxalink.labeling.aggregation import MIN_PROBABILITY, Estimate, Weights, resolve
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.label_models import LabelModel, hmm, union
from taxalink.labeling.note_votes import NoteVotes
from taxalink.labeling.votes import Vote
from taxalink.names import Resolver
from taxalink.progress import progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WeakLabels:
    documents: list[Document]
    votes: list[NoteVotes]
    weights: Weights
    """What the label model learned, in the form that `annotate` uses."""

    def with_labels(self, labels: Container[Label] | None) -> "WeakLabels":
        """With the mentions and votes of these alone; of all for None."""
        if labels is None:
            return self
        votes = [
            replace(note, cast=[v for v in note.cast if v.label in labels]) for note in self.votes
        ]
        return WeakLabels(
            [note.with_labels(labels) for note in self.documents], votes, self.weights
        )

    def by_union(self) -> list[Document]:
        """The labels of a plain union of the same votes."""
        return _aggregate(self.documents, self.votes, union).documents

    def warnings(self, functions: FunctionSet) -> Iterator[str]:
        """About the user's functions that had no effect."""
        fired = {vote.function.name for note_votes in self.votes for vote in note_votes.cast}
        for function in functions:
            weight = self.weights.by_function.get(function.name, 1.0)
            if not function.built_in and function.name not in fired:
                yield str(function.error("found nothing in these notes."))
            elif weight < MIN_PROBABILITY and not function.trusted:
                yield str(
                    function.error(
                        f"mostly marks everyday words, so its weight is {weight:.2f} and its votes "
                        "do not stand alone. If they are right, declare it with trusted=True."
                    )
                )


def label_notes(
    documents: Sequence[Document], kb: Resolver, functions: FunctionSet, model: LabelModel = hmm
) -> WeakLabels:
    # Each note is dropped once it has voted: its tokens take many times the memory of its text.
    votes = [NoteVotes.of(*functions.vote(note, kb)) for note in progress(documents, "Voting")]
    labels = _aggregate(documents, votes, model)
    for warning in labels.warnings(functions) if documents else ():
        log.warning(warning)
    return labels


def _aggregate(
    documents: Sequence[Document], votes: list[NoteVotes], model: LabelModel
) -> WeakLabels:
    """The model is fitted to each layer by itself, so users' labels do not move the built-in."""
    weights: dict[str, float] = {}
    estimated: list[dict[Vote, float]] = [{} for _ in votes]
    for built_in in (True, False):
        layer = [note.of_layer(built_in) for note in votes]
        if any(note.votes for note in layer):
            probabilities, learned = Estimate(*model(layer))
            weights |= learned
            for found, note, each in zip(estimated, layer, probabilities, strict=True):
                found.update(zip(note.votes, each, strict=True))
    labelled = [
        note.with_mentions(resolve(note.text, found))
        for note, found in zip(documents, estimated, strict=True)
    ]
    return WeakLabels(labelled, votes, Weights(weights))
