"""From votes to mentions. What differs between aggregators is how far they trust a vote."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from taxalink.corpus import NO_CODE, Label, Mention
from taxalink.labeling.function import Vote
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest

Beliefs = Mapping[tuple[int, Label], float]
"""For each token and label with a vote, the probability that the token is in such a mention."""

_THRESHOLD = 0.5
# What skweak's voter makes of a vote that stands alone.
UNTRIED_WEIGHT = 0.75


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

    def mentions(self, note: Note, votes: Sequence[Vote]) -> tuple[Mention, ...]:
        """What the rules find. A tagger reads these, in training and in use alike."""
        return resolve(note, votes, self.beliefs(votes))

    def beliefs(self, votes: Sequence[Vote]) -> Beliefs:
        """A token is in a mention unless every vote for it is wrong."""
        doubts: dict[tuple[int, Label], float] = {}
        for vote in votes:
            doubt = 1 - self.by_function.get(vote.function, UNTRIED_WEIGHT)
            for place in places(vote):
                doubts[place] = doubts.get(place, 1.0) * doubt
        return {place: 1 - doubt for place, doubt in doubts.items()}


def places(vote: Vote) -> list[tuple[int, Label]]:
    """The tokens on which a vote counts. A nested one rides on the vote around it."""
    span = vote.span
    return [] if span.nested else [(token, vote.label) for token in range(span.start, span.stop)]


def union(votes: Sequence[Vote]) -> Beliefs:
    return {place: 1.0 for vote in votes for place in places(vote)}


def resolve(note: Note, votes: Sequence[Vote], beliefs: Beliefs) -> tuple[Mention, ...]:
    """The longest proposed spans that are believed, with the nested ones put back inside."""
    proposals: dict[tuple[int, int, Label], list[Vote]] = {}
    for vote in votes:
        proposals.setdefault((vote.span.start, vote.span.stop, vote.label), []).append(vote)
    believed: dict[Span, tuple[float, Label]] = {}
    for (start, stop, label), agreeing in proposals.items():
        probability = min(beliefs.get((token, label), 0.0) for token in range(start, stop))
        if probability >= _THRESHOLD and not all(vote.span.nested for vote in agreeing):
            span = Span(start, stop)
            believed[span] = max(believed.get(span, (0.0, label)), (probability, label))
    outer = {token: span for span in longest(believed) for token in range(span.start, span.stop)}
    mentions = []
    for (start, stop, label), agreeing in sorted(proposals.items()):
        if (around := outer.get(start)) and stop <= around.stop:
            probability, outer_label = believed[around]
            is_outer = (start, stop, label) == (around.start, around.stop, outer_label)
            if is_outer or any(vote.span.nested for vote in agreeing):
                mentions.append(_mention(note, agreeing, probability))
    return tuple(mentions)


def _mention(note: Note, votes: list[Vote], probability: float) -> Mention:
    codes = Counter(vote.span.code for vote in votes if vote.span.code)
    span = votes[0].span
    return Mention(
        *note.offsets(span),
        votes[0].label,
        note.text(span),
        min(codes, key=lambda code: (-codes[code], str(code)), default=NO_CODE),
        probability,
        tuple(sorted({vote.function for vote in votes})),
        "voted",
    )
