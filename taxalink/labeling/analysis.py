"""What each labeling function contributes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from taxalink.core import Document, Label
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.evaluation.scores import Score
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.votes import Vote
from taxalink.labeling.weak import WeakLabels

Place = tuple[str, int, int, Label]


@dataclass(frozen=True)
class Contribution:
    name: str
    votes: int
    vetoes: int
    coverage: float
    """The share of notes in which it fires."""
    overlap: float | None
    """The share of its spans that another function's touch."""
    conflict: float | None
    """The share that another function vetoes, crosses, or gives another label or code."""
    weight: float | None
    precision: float | None = None
    """Of its votes, those that are gold mentions; of its vetoes, those that touch none."""
    recall: float | None = None
    f1_without: float | None = None
    """The change in F1 when its votes are left out."""


def places(documents: Sequence[Document]) -> set[Place]:
    return {(note.name, m.start, m.end, m.label) for note in documents for m in note.mentions}


def contributions(
    labels: WeakLabels, functions: Iterable[LabelingFunction], gold: Sequence[Document] | None
) -> list[Contribution]:
    counts: dict[str, Counter[str]] = {function.name: Counter() for function in functions}
    truth, scored = places(gold or ()), covered_labels(labels_of(gold or ()))
    for number, (note, note_votes) in enumerate(zip(labels.documents, labels.votes, strict=True)):
        at: dict[int, list[Vote]] = {}
        for vote in note_votes.cast:
            for token in vote.span.tokens:
                at.setdefault(token, []).append(vote)
        for name in {vote.function.name for vote in note_votes.cast}:
            counts.setdefault(name, Counter())["notes"] += 1
        for vote in note_votes.cast:
            tokens = vote.span.tokens
            others = {v for token in tokens for v in at[token] if v.function is not vote.function}
            count = counts[vote.function.name]
            count["vetoes" if vote.span.vetoes else "votes"] += 1
            count["unscored"] += vote.label not in scored
            count["overlap"] += bool(others)
            count["conflict"] += any(_conflict(vote, other) for other in others)
            if gold and vote.span.vetoes:
                touched = (
                    m for m in gold[number].mentions if m.start < vote.end and vote.start < m.end
                )
                count["right"] += not any(m.label == vote.label for m in touched)
            elif (note.name, vote.start, vote.end, vote.label) in truth:
                count.update(("right", "found"))
    changes = _without_each(labels.with_labels(scored), truth) if gold else {}
    found = []
    for name, count in counts.items():
        spans = count["votes"] + count["vetoes"]
        overlap, conflict, right = (
            count[k] / spans if spans else None for k in ("overlap", "conflict", "right")
        )
        scores = (
            (right, count["found"] / max(1, len(truth)), changes.get(name, 0.0))
            if gold and not count["unscored"]
            else ()
        )
        coverage, weight = (
            count["notes"] / len(labels.documents),
            labels.weights.by_function.get(name),
        )
        found.append(
            Contribution(
                name, count["votes"], count["vetoes"], coverage, overlap, conflict, weight, *scores
            )
        )
    return found


def _conflict(vote: Vote, other: Vote) -> bool:
    if vote.span.vetoes or other.span.vetoes:
        return vote.label == other.label and vote.span.vetoes != other.span.vetoes
    if vote.label.built_in != other.label.built_in:
        return False
    if (vote.start, vote.end) == (other.start, other.end):
        return vote.label != other.label or bool(
            vote.code and other.code and vote.code != other.code
        )
    crosses = (vote.start - other.start) * (vote.end - other.end) > 0
    return crosses or vote.label != other.label


def _without_each(labels: WeakLabels, truth: set[Place]) -> dict[str, float]:
    """The other functions keep the weights that they were given with it present."""

    def found(note: Document, votes: Sequence[Vote], weights: Weights) -> set[Place]:
        return {(note.name, m.start, m.end, m.label) for m in weights.mentions(note.text, votes)}

    correct, predicted = Counter[str | None](), Counter[str | None]()
    for note, note_votes in zip(labels.documents, labels.votes, strict=True):
        whole = found(note, note_votes.cast, labels.weights)
        correct[None] += len(whole & truth)
        predicted[None] += len(whole)
        for name in {vote.function.name for vote in note_votes.cast}:
            rest = found(
                note, [v for v in note_votes.cast if v.function.name != name], labels.weights
            )
            correct[name] += len(rest & truth) - len(whole & truth)
            predicted[name] += len(rest) - len(whole)
    base = Score(correct[None], predicted[None], len(truth))
    return {
        name: Score(base.correct + correct[name], base.predicted + predicted[name], base.gold).f1
        - base.f1
        for name in predicted
        if name
    }
