"""Weak labels for a set of notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from taxalink.corpus import Document
from taxalink.kb import KnowledgeBase
from taxalink.labeling.aggregation import Weights, resolve, union
from taxalink.labeling.function import LabelingFunction, collect_votes
from taxalink.labeling.note import Note
from taxalink.terminal import progress


class Aggregator(StrEnum):
    HMM = "hmm"
    VOTE = "vote"
    UNION = "union"


@dataclass(frozen=True)
class WeakLabels:
    documents: list[Document]
    weights: Weights
    """What the aggregator learned, in the form that `annotate` uses."""
    union_size: int
    """How many mentions a plain union of the votes has."""


def label_notes(
    documents: Sequence[Document],
    kb: KnowledgeBase,
    functions: Sequence[LabelingFunction],
    aggregator: Aggregator = Aggregator.HMM,
) -> WeakLabels:
    from taxalink.labeling import skweak_adapter

    # Notes are dropped after each pass: their tokens take many times the memory of their text.
    ballots = [collect_votes(Note(doc, kb), functions) for doc in progress(documents, "Voting")]
    if aggregator == Aggregator.UNION:
        beliefs = list(map(union, ballots))
    else:
        aggregate = skweak_adapter.hmm if aggregator == Aggregator.HMM else skweak_adapter.majority
        beliefs = aggregate(ballots, [function.name for function in functions])
    labelled, union_size = [], 0
    for document, votes, belief in zip(documents, ballots, beliefs, strict=True):
        note = Note(document, kb)
        labelled.append(replace(document, mentions=resolve(note, votes, belief)))
        union_size += len(resolve(note, votes, union(votes)))
    return WeakLabels(labelled, skweak_adapter.freeze(ballots, beliefs), union_size)
