"""From votes to mentions. What differs between aggregators is how far they believe a vote."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from taxalink.corpus import NO_CODE, Label, Mention
from taxalink.labeling.span import Span, longest
from taxalink.labeling.votes import Vote, standing

Beliefs = Sequence[float]
"""For each standing vote of a note, the probability that its span is a mention."""

THRESHOLD = 0.5
UNTRIED_WEIGHT = 0.9
_Place = tuple[int, int, Label]


@dataclass(frozen=True)
class Weights:
    """For each function, the probability that a vote of its own is right."""

    by_function: Mapping[str, float]

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_text("utf-8"))
        return cls({name: float(weight) for name, weight in stored.items()})

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.by_function, indent=2, sort_keys=True) + "\n", "utf-8")

    def mentions(self, text: str, votes: Sequence[Vote]) -> tuple[Mention, ...]:
        """What the rules find. A tagger reads these, in training and in use alike."""
        votes = standing(votes)
        return resolve(text, votes, self.beliefs(votes))

    def beliefs(self, votes: Sequence[Vote]) -> Beliefs:
        """Each vote is believed as far as its function. Those that agree seldom err apart."""
        return [self.by_function.get(vote.function.name, UNTRIED_WEIGHT) for vote in votes]


def union(votes: Sequence[Vote]) -> Beliefs:
    return [1.0] * len(votes)


def resolve(text: str, votes: Sequence[Vote], beliefs: Beliefs) -> tuple[Mention, ...]:
    """The longest believed spans among standing votes, with the nested ones put back inside."""
    proposals: dict[_Place, list[Vote]] = {}
    probabilities: dict[_Place, float] = {}
    for vote, belief in zip(votes, beliefs, strict=True):
        belief = max(belief, UNTRIED_WEIGHT) if vote.function.trusted else belief
        if belief >= THRESHOLD:
            place = _place(vote)
            proposals.setdefault(place, []).append(vote)
            probabilities[place] = max(belief, probabilities.get(place, 0.0))
    # Of two labels on one span, a user's own function has the say, then the likelier.
    outer = sorted(
        (
            place
            for place, agreeing in proposals.items()
            if not all(v.span.nested for v in agreeing)
        ),
        key=lambda p: (all(v.function.built_in for v in proposals[p]), -probabilities[p], p[2]),
    )
    kept = longest(Span(start, stop, label=label) for start, stop, label in outer)
    around = {token: span for span in kept for token in range(span.start, span.stop)}
    mentions = []
    for place, agreeing in sorted(proposals.items()):
        if (span := around.get(place[0])) and place[1] <= span.stop:
            if place[:2] == (span.start, span.stop):
                wanted = place[2] == span.label
            else:
                wanted = any(vote.span.nested for vote in agreeing)
            if wanted:
                mentions.append(_mention(text, agreeing, probabilities[place]))
    return tuple(mentions)


def _place(vote: Vote) -> _Place:
    return vote.span.start, vote.span.stop, vote.label


def _mention(text: str, votes: list[Vote], probability: float) -> Mention:
    coded = [vote for vote in votes if vote.code]
    codes = Counter(v.code for v in [v for v in coded if not v.function.built_in] or coded)
    first = votes[0]
    return Mention(
        first.start,
        first.end,
        first.label,
        text[first.start : first.end],
        max(codes, key=codes.__getitem__, default=None) or NO_CODE,
        probability,
        tuple(sorted({vote.function.name for vote in votes})),
        "voted",
    )
