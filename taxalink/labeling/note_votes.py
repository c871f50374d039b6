"""A note's votes, in the form that a label model takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from taxalink.core import zipf
from taxalink.labeling.votes import Vote, not_vetoed
from taxalink.matching.note import Note
from taxalink.threads import cached_property

_LOOSE_END = re.compile(r"[^\w)+-]")


@dataclass(frozen=True)
class NoteVotes:
    text: str = field(repr=False)
    cast: Sequence[Vote]
    """Every vote and veto."""
    plausible: frozenset[Vote]
    """The votes that look like a name."""

    @classmethod
    def of(cls, note: Note, votes: Sequence[Vote]) -> Self:
        known = {token for hit in note.known for token in hit.tokens}
        plausible = frozenset(vote for vote in votes if _is_plausible(note, vote, known))
        return cls(note.document.text, votes, plausible)

    @cached_property
    def votes(self) -> list[Vote]:
        """Those that no veto touches."""
        return not_vetoed(self.cast)

    def of_layer(self, built_in: bool) -> Self:
        """With the votes for the built-in labels alone, or for the user's own."""
        return replace(self, cast=[vote for vote in self.cast if vote.label.built_in == built_in])


def _is_plausible(note: Note, vote: Vote, known: set[int]) -> bool:
    """Whether it has a known or unusual word, and no word like "de" or comma at either end.

    The KB says nothing of a label that is not linked, so only its ends count.
    """
    texts, grammar = note.tokens.texts, note.grammar
    for word in (texts[edge] for edge in {vote.span.start, vote.span.stop - 1} - known):
        if _LOOSE_END.match(word) and vote.label.linked:
            return False
        if word.islower() and grammar.frequency(word) >= zipf.FUNCTION_WORD:
            return False
    named = (token in known or grammar.is_unusual(texts[token]) for token in vote.span.tokens)
    return not vote.label.linked or any(named)
