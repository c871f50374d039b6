"""From votes, each with a probability, to mentions.

Mentions are in two layers: those of the built-in labels, and those of the user's own. Overlaps are
settled within a layer, so a drug inside an organism's name hides neither. A terminology's name
hides no diagnosis, and two terminologies can both have one span.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from taxalink.core import NO_CODE, Label, Mention
from taxalink.core.language import read_weights
from taxalink.core.overlaps import longest
from taxalink.labeling.repeats import with_repeats
from taxalink.labeling.votes import Vote, not_vetoed, opponents
from taxalink.lexicon.span import Span

MIN_PROBABILITY = 0.5
DEFAULT_WEIGHT = 0.9  # of a function that no label model has seen
KNOWN_WEIGHT = 0.97  # of a built-in one, and of any vote that the KB bears out
DEFAULT_AGAINST = 0.95  # of a vote against, which so outweighs one of the first kind alone
WHOLE = "whole names"  # as a stratum of a function
REPEATS = "repeats"  # as a stratum of a label

_Place = tuple[int, int, Label]


class Estimate(NamedTuple):
    """What a label model gives."""

    probabilities: Sequence[Sequence[float]]
    """For each note, and each of its votes that is not vetoed, that the span is a mention."""
    weights: Mapping[str, float] = MappingProxyType({})
    """What it learned of each function, if anything."""


@dataclass(frozen=True)
class Weights:
    """For each function, the probability that a vote of its own is right."""

    by_function: Mapping[str, float]
    """By a function's name, and by `stratum_name` where that depends on the span."""

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(read_weights(path))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.by_function, indent=2, sort_keys=True) + "\n", "utf-8")

    def mentions(self, text: str, votes: Sequence[Vote]) -> tuple[Mention, ...]:
        """Return what the rules find. A tagger reads these, in training and in use alike.

        A vote has its function's weight. Agreeing votes are correlated, so agreement does not
        raise the probability.
        """
        weight, against, standing = self.by_function.get, opponents(votes), not_vetoed(votes)
        voters = Counter(map(_place, standing))
        probabilities = {}
        for vote in standing:
            name, count = vote.function.name, voters[_place(vote)]
            overall = weight(name, KNOWN_WEIGHT if vote.function.built_in else DEFAULT_WEIGHT)
            own = weight(stratum_name(name, vote.support.among(count)), overall)
            weights = [weight(other, DEFAULT_AGAINST) for other in against.get(vote, ())]
            probabilities[vote] = opposed(own, count, weights)
        return self.resolve(text, probabilities, votes)

    def resolve(
        self, text: str, probabilities: Mapping[Vote, float], cast: Sequence[Vote]
    ) -> tuple[Mention, ...]:
        """Return the mentions, given each vote's probability.

        A function that the label model saw mark parts of names is taken to mean the whole.
        """
        wholes = {
            vote.whole: probability
            for vote, probability in probabilities.items()
            if vote.whole and stratum_name(vote.function.name, WHOLE) in self.by_function
        }
        standing = not_vetoed([*wholes, *(v for v in cast if v.span.vetoes)]) if wholes else ()
        found = _resolve(text, {**probabilities, **{vote: wholes[vote] for vote in standing}})
        return self.spread(text, found, cast)

    def spread(
        self, text: str, mentions: Sequence[Mention], cast: Sequence[Vote]
    ) -> tuple[Mention, ...]:
        """Add the other uses of the mentions, for the labels that were seen to belong to names."""
        used = {mention.label for mention in mentions}
        labels = [label for label in used if stratum_name(label, REPEATS) in self.by_function]
        if not labels:
            return tuple(mentions)
        barred = (range(v.start, v.end) for v in cast if v.span.is_negative and v.label in labels)
        return tuple(in_order(with_repeats(text, mentions, labels, barred)))


def stratum_name(function: str, support: str) -> str:
    return f"{function} ({support})"


def updated(probability: float, ratio: Any) -> Any:
    """Update a probability by Bayes's rule, given a likelihood ratio or an array of them."""
    return probability * ratio / (probability * ratio + 1 - probability)


def opposed(probability: float, functions: int, against: Iterable[float]) -> float:
    """Lower a probability by the weights of votes against, which the `functions` for it share."""
    ratio = prod((1 - weight) / weight for weight in against) ** (1 / functions)
    return probability if ratio == 1 else float(updated(probability, ratio))


def _resolve(text: str, votes: Mapping[Vote, float]) -> tuple[Mention, ...]:
    """Return the mentions of both layers, given the probability of each vote that stands."""
    layers: dict[object, dict[Vote, float]] = {}
    has_terms = any(vote.is_a_term for vote in votes)
    for vote, probability in votes.items():
        layer = vote.label.built_in, has_terms and vote.label == Label.DISEASE
        layers.setdefault(layer, {})[vote] = probability
    return tuple(in_order(m for layer in layers.values() for m in _resolve_layer(text, layer)))


def in_order(mentions: Iterable[Mention]) -> list[Mention]:
    """Sort mentions by start, then by end, with a built-in label before the user's own."""
    return sorted(mentions, key=lambda m: (m.start, m.end, not m.label.built_in))


def _resolve_layer(text: str, votes: Mapping[Vote, float]) -> list[Mention]:
    """Return the longest of the likely spans, with the nested ones put back inside."""
    proposals: dict[_Place, list[Vote]] = {}
    probabilities: dict[_Place, float] = {}
    for vote, probability in votes.items():
        probability = max(probability, DEFAULT_WEIGHT) if vote.function.trusted else probability
        if probability >= MIN_PROBABILITY:
            place = _place(vote)
            proposals.setdefault(place, []).append(vote)
            probabilities[place] = max(probability, probabilities.get(place, 0.0))
    # Of two labels on one span, a user's own function wins, then the likelier.
    outer = sorted(
        (
            place
            for place, agreeing in proposals.items()
            if not all(v.span.nested for v in agreeing)
        ),
        key=lambda p: (all(v.function.built_in for v in proposals[p]), -probabilities[p], p[2]),
    )
    kept = longest(Span(start, stop, label=label) for start, stop, label in outer)
    around = {token: span for span in kept for token in span.tokens}
    mentions = []
    for place, agreeing in sorted(proposals.items()):
        if (span := around.get(place[0])) and place[1] <= span.stop:
            if place[:2] == (span.start, span.stop):
                wanted = place[2] == span.label or any(vote.is_a_term for vote in agreeing)
            else:
                wanted = any(vote.span.nested for vote in agreeing)
            if wanted:
                mentions.append(_mention(text, agreeing, probabilities[place]))
    return mentions


def _place(vote: Vote) -> _Place:
    return vote.span.start, vote.span.stop, vote.label


def _mention(text: str, votes: list[Vote], probability: float) -> Mention:
    coded = [vote for vote in votes if vote.code]
    codes = [v.code for v in [v for v in coded if not v.function.built_in] or coded]
    first = votes[0]
    return Mention(
        first.start,
        first.end,
        first.label,
        text[first.start : first.end],
        max(codes, key=codes.count, default=NO_CODE if first.label.linked else None),
        probability,
        tuple(sorted({vote.function.name for vote in votes})),
        "voted" if first.label.linked else None,
    )
