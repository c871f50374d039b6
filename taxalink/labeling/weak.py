"""Weak labels for a set of notes."""

import logging
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil

from more_itertools import chunked

from taxalink.core import NO_CODE, Document, Label, Mention
from taxalink.kb import Store
from taxalink.labeling.aggregation import MIN_PROBABILITY, Estimate, Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.label_models import LabelModel, hmm, union
from taxalink.labeling.note_votes import NoteVotes
from taxalink.labeling.votes import Vote
from taxalink.lexicon.note import Note
from taxalink.support.progress import progress

log = logging.getLogger(__name__)

_NOTES_A_FIT = 4000

Link = Callable[[Note, Sequence[Vote], Sequence[Mention]], Sequence[Mention]]
Voter = Callable[[FunctionSet, Document, Store], tuple[Note, list[Vote]]]


@dataclass(frozen=True)
class WeakLabels:
    documents: list[Document]
    votes: list[NoteVotes]
    weights: Weights
    """What the label model learned, in the form that `annotate` uses."""
    rejected: Mapping[str, int]
    """For each function, the number of its votes that the label model rejected."""

    def with_labels(self, labels: Container[Label] | None) -> "WeakLabels":
        """Return a copy with the mentions and votes of these labels alone, or of all for None."""
        if labels is None:
            return self
        votes = [
            replace(note, cast=[v for v in note.cast if v.label in labels]) for note in self.votes
        ]
        return replace(self, documents=[n.with_labels(labels) for n in self.documents], votes=votes)

    def where_checked(self) -> "WeakLabels":
        """Return a copy without the mentions and votes of which partial gold says nothing."""
        pairs = list(zip(self.documents, self.votes, strict=True))
        return replace(
            self,
            documents=[
                note.with_mentions(m for m in note.mentions if note.covers(m.start, m.end))
                for note in self.documents
            ],
            votes=[
                replace(votes, cast=[v for v in votes.cast if note.covers(v.start, v.end)])
                for note, votes in pairs
            ],
        )

    def by_union(self) -> list[Document]:
        """Return the labels of a plain union of the same votes."""
        return _aggregate(self.documents, self.votes, union).documents


@dataclass
class Harvest:
    """For each function, its votes and those that the label model rejected."""

    cast: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)

    def add(self, labels: WeakLabels) -> None:
        self.cast.update(vote.function.name for note in labels.votes for vote in note.cast)
        self.rejected.update(labels.rejected)

    def warn(self, functions: FunctionSet) -> None:
        """Warn about the user's functions that never fired, or that lost votes."""
        for function in (function for function in functions if not function.built_in):
            if not (cast := self.cast[function.name]):
                log.warning(str(function.error("found nothing in these notes.")))
            elif (lost := self.rejected[function.name]) and not function.trusted:
                problem = (
                    f"has {lost} of {cast} votes that the label model rejects. If they are "
                    "right, declare it with trusted=True."
                )
                log.warning(str(function.error(problem)))


def label_notes(
    documents: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    model: LabelModel = hmm,
    link: Link | None = None,
    vote: Voter = FunctionSet.vote,
    harvest: Harvest | None = None,
) -> WeakLabels:
    """Run the functions on the notes, and fit the label model to their votes.

    `link` gives codes to the mentions that have none from their votes. With a `harvest`,
    these notes are one batch of several, and its owner warns.
    """
    # Each note is dropped once it has voted: its tokens take many times the memory of its text.
    read, votes = list[Document](), list[NoteVotes]()
    for document in progress(documents, "Voting"):
        note, cast = vote(functions, document, kb)
        read.append(replace(document, language=note.language.code))
        votes.append(NoteVotes(document.text, cast))
    labels = _aggregate(read, votes, model)
    (counted := harvest or Harvest()).add(labels)
    if documents and not harvest:
        counted.warn(functions)
    if not link:
        return labels
    pairs = progress(zip(labels.documents, votes, strict=True), "Linking", len(votes))
    return replace(labels, documents=[_linked(n, kb, each.cast, link) for n, each in pairs])


def label_in_batches(
    documents: Iterator[Document],
    count: int,
    kb: Store,
    functions: FunctionSet,
    model: LabelModel,
    link: Link,
) -> Iterator[WeakLabels]:
    """Yield the labels of equal batches, each with a fit of its own, so that memory stays flat."""
    size, harvest = ceil(count / ceil(count / _NOTES_A_FIT)) if count else 0, Harvest()
    for batch in chunked(documents, size):
        labels = label_notes(batch, kb, functions, model, link, harvest=harvest)
        yield labels
        del batch, labels
    if count:
        harvest.warn(functions)


def by_rules(
    documents: Sequence[Document], kb: Store, functions: FunctionSet, weights: Weights
) -> list[Document]:
    """Return the notes with what the functions find under fixed weights, before linking."""
    voted = (functions.vote(n, kb) for n in (progress(documents, "Voting") if documents else ()))
    return [
        note.document.with_mentions(weights.mentions(note.document.text, votes), note.language.code)
        for note, votes in voted
    ]


def _linked(document: Document, kb: Store, votes: Sequence[Vote], link: Link) -> Document:
    uncoded = [
        m
        for m in document.mentions
        if (m.label.is_organism and m.code == NO_CODE) or m.label in kb.terminologies
    ]
    if not uncoded:
        return document
    linked = iter(link(Note(document, kb.in_language(document.language)), votes, uncoded))
    asked = set(uncoded)
    return document.with_mentions(next(linked) if m in asked else m for m in document.mentions)


def _aggregate(
    documents: Sequence[Document], votes: list[NoteVotes], model: LabelModel
) -> WeakLabels:
    """Fit the model to each layer apart, so that the user's labels do not move the built-in."""
    weights: dict[str, float] = {}
    estimated: list[dict[Vote, float]] = [{} for _ in votes]
    for built_in in (True, False):
        layer = [note.of_layer(built_in) for note in votes]
        if any(note.votes for note in layer):
            probabilities, learned = Estimate(*model(layer))
            weights |= learned
            for found, note, each in zip(estimated, layer, probabilities, strict=True):
                found.update(zip(note.votes, each, strict=True))
    for found, note in zip(estimated, votes, strict=True):
        found |= {vote: found[twin] for vote, twin in note.twins.items()}
    fitted = Weights(weights)
    labelled = [
        note.with_mentions(fitted.resolve(note.text, found, note_votes.cast))
        for note, note_votes, found in zip(documents, votes, estimated, strict=True)
    ]
    rejected = Counter(
        vote.function.name for each in estimated for vote, p in each.items() if p < MIN_PROBABILITY
    )
    return WeakLabels(labelled, votes, fitted, rejected)
