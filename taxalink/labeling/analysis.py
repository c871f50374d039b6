"""What each labeling function contributes, and which does the most harm."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from taxalink.core import Document, Label
from taxalink.core.overlaps import clusters
from taxalink.core.scores import Score
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.verdicts import (
    REJECTED,
    JudgedNote,
    Outcome,
    Verdict,
    same_span,
    scored_labels,
)
from taxalink.labeling.votes import Vote
from taxalink.labeling.weak import WeakLabels

Place = tuple[str, int, int, Label]
_TokenPlace = tuple[int, int, Label]
"""A start, a stop and a label. Tokens are counted from the start of the group of votes."""


@dataclass(frozen=True, kw_only=True)
class Contribution:
    """A function's statistics. Those from `precision` to `wrong_code` need gold for its labels."""

    name: str
    votes: int
    vetoes: int
    against: int
    coverage: float
    """The share of notes in which it fires."""
    overlap: float | None
    """The share of its spans that overlap another function's."""
    conflict: float | None
    """The share that another function vetoes, opposes, crosses, or gives another label or code."""
    weight: float | None
    rejected: int
    """Its votes that were vetoed, outvoted or too unlikely."""
    precision: float | None = None
    """The share of its spans that are not `wrong`."""
    recall: float | None = None
    f1_without: float | None = None
    """The change in F1 when its votes are left out."""
    wrong: int | None = None
    """Its votes that are no gold mention, and its vetoes and votes against that touch one."""
    errors: int | None = None
    """How many of the `wrong` gave a wrong mention, or blocked a right one."""
    wrong_code: int | None = None
    """Its votes for a gold mention that give another code."""
    rank: int = 0
    """1 for the most harmful function."""


def places(documents: Sequence[Document]) -> set[Place]:
    return {(note.name, m.start, m.end, m.label) for note in documents for m in note.mentions}


def contributions(
    labels: WeakLabels,
    functions: Iterable[LabelingFunction],
    gold: Sequence[Document] | None,
    judged: Sequence[JudgedNote],
) -> list[Contribution]:
    """Return each function's statistics, in the order of `functions`."""
    counts = defaultdict(Counter[str], {function.name: Counter[str]() for function in functions})
    for note in judged:
        for name in dict.fromkeys(vote.function.name for vote in note.cast):
            counts[name]["notes"] += 1
        for vote in note.cast:
            count = counts[vote.function.name]
            for tally in _tallies(note, vote):
                count[tally] += 1
    truth = places(gold or ())
    changes = _without_each(labels.with_labels(scored_labels(gold)), truth) if gold else {}
    rows = []
    for name, count in counts.items():
        row = Contribution(
            name=name,
            votes=count["spans"] - count[Outcome.VETO] - count[Outcome.AGAINST],
            vetoes=count[Outcome.VETO],
            against=count[Outcome.AGAINST],
            coverage=count["notes"] / len(labels.documents),
            overlap=_share(count["overlap"], count["spans"]),
            conflict=_share(count["conflict"], count["spans"]),
            weight=labels.weights.by_function.get(name),
            rejected=sum(count[outcome] for outcome in REJECTED),
        )
        if gold and not count["unscored"]:
            row = replace(
                row,
                precision=_share(count["spans"] - count["wrong"], count["spans"]),
                recall=count["found"] / max(1, len(truth)),
                f1_without=changes.get(name, 0.0),
                wrong=count["wrong"],
                errors=count["errors"],
                wrong_code=count[Verdict.WRONG_CODE],
            )
        rows.append(row)
    ranks = {row.name: n for n, row in enumerate(sorted(rows, key=_harm, reverse=True), 1)}
    return [replace(row, rank=ranks[row.name]) for row in rows]


def _tallies(note: JudgedNote, vote: Vote) -> Iterator[str]:
    """Yield the names of the counters that a vote adds to for its function."""
    verdict = note.verdict(vote)
    others = [v for v in note.votes.touching(vote) if v.function is not vote.function]
    yield from ("spans", note.outcome(vote), verdict or "unscored")
    if others:
        yield "overlap"
    if any(_conflict(vote, other) for other in others):
        yield "conflict"
    if verdict and verdict.span_is_wrong:
        yield "wrong"
    elif verdict and not vote.span.is_negative:
        yield "found"
    if note.is_error(vote):
        yield "errors"


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _harm(row: Contribution) -> tuple[float, ...]:
    """Return a sort key: harm by the gold, then by the label model. A silent function does none."""
    weight = 1.0 if row.weight is None else row.weight
    support = weight * (1 - row.rejected / max(1, row.votes))
    gain = max(0.0, row.f1_without or 0.0)
    return gain, row.errors or 0, row.wrong_code or 0, row.wrong or 0, -support, row.coverage > 0


def _conflict(vote: Vote, other: Vote) -> bool:
    if vote.span.is_negative or other.span.is_negative:
        return vote.label == other.label and vote.span.is_negative != other.span.is_negative
    if vote.label.built_in != other.label.built_in:
        return False
    if same_span(vote, other):
        return vote.label != other.label or bool(
            vote.code and other.code and vote.code != other.code
        )
    crosses = (vote.start - other.start) * (vote.end - other.end) > 0
    return crosses or vote.label != other.label


def _without_each(labels: WeakLabels, truth: set[Place]) -> dict[str, float]:
    """Return the change in F1 when each function is left out. The others keep their weights."""

    known: dict[object, dict[str | None, set[_TokenPlace]]] = {}
    correct, predicted = Counter[str | None](), Counter[str | None]()
    for note, note_votes in zip(labels.documents, labels.votes, strict=True):
        # Only overlapping votes interact, and most such groups repeat a pattern, so cache by that.
        for votes in clusters(sorted(note_votes.cast, key=lambda v: _reach(v).start), _reach):
            first = _reach(votes[0]).start
            if (pattern := tuple(_shape(vote, first) for vote in votes)) not in known:
                known[pattern] = _found_without_each(votes, first, labels.weights)
            gold = {
                _place(v, first)
                for v in _with_wholes(votes)
                if (note.name, v.start, v.end, v.label) in truth
            }
            whole = known[pattern][None]
            for name, found in known[pattern].items():
                correct[name] += len(found & gold) - (len(whole & gold) if name else 0)
                predicted[name] += len(found) - (len(whole) if name else 0)
    base = Score(correct[None], predicted[None], len(truth))
    return {
        name: Score(base.correct + correct[name], base.predicted + predicted[name], base.gold).f1
        - base.f1
        for name in predicted
        if name
    }


def _found_without_each(
    votes: Sequence[Vote], first: int, weights: Weights
) -> dict[str | None, set[_TokenPlace]]:
    """Return a group's mentions with each function left out. The key None leaves out none."""
    places = {(v.start, v.end, v.label): _place(v, first) for v in _with_wholes(votes)}
    return {
        name: {
            places[m.start, m.end, m.label]
            for m in weights.mentions("", [v for v in votes if v.function.name != name])
        }
        for name in {None, *(vote.function.name for vote in votes)}
    }


def _with_wholes(votes: Sequence[Vote]) -> list[Vote]:
    return [*votes, *(vote.whole for vote in votes if vote.whole)]


def _reach(vote: Vote) -> range:
    return (vote.span.through(vote.whole.span) if vote.whole else vote.span).tokens


def _place(vote: Vote, first: int) -> _TokenPlace:
    return vote.span.start - first, vote.span.stop - first, vote.label


def _shape(vote: Vote, first: int) -> object:
    """Return the parts of a vote that decide whether it becomes a mention."""
    span, whole = vote.span, vote.whole and _shape(vote.whole, first)
    flags = span.nested, span.vetoes, span.opposes
    return vote.function.name, _place(vote, first), flags, vote.support, whole
