"""A note's votes, in the form that an aggregator takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from taxalink.kb.grammar import SPANISH
from taxalink.labeling.note import Note
from taxalink.labeling.votes import Vote, standing

_FUNCTION_WORD = 5.7  # on the Zipf scale: "de", "con"
_LOOSE_END = re.compile(r"[^\w)+-]")


@dataclass(frozen=True)
class Ballot:
    cast: Sequence[Vote]
    """Every vote and veto."""
    plausible: frozenset[Vote]
    """The votes that look like a name."""

    @classmethod
    def of(cls, note: Note, votes: Sequence[Vote]) -> Self:
        known = {token for hit in note.known for token in range(hit.start, hit.stop)}
        return cls(votes, frozenset(vote for vote in votes if _is_plausible(note, vote, known)))

    @property
    def votes(self) -> list[Vote]:
        return standing(self.cast)


def _is_plausible(note: Note, vote: Vote, known: set[int]) -> bool:
    """Whether it has a known or unusual word, and no word like "de" or comma at either end."""
    first, last = vote.span.start, vote.span.stop - 1
    for edge in {first, last} - known:
        word = note.tokens[edge].text
        if _LOOSE_END.match(word) or (word.islower() and SPANISH.frequency(word) >= _FUNCTION_WORD):
            return False
    inside = range(first, last + 1)
    return any(token in known or SPANISH.is_unusual(note.tokens.texts[token]) for token in inside)
