"""A note's votes, in the form that a label model takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from taxalink.labeling.votes import Vote, not_vetoed, opponents
from taxalink.support.threads import cached_property


@dataclass(frozen=True)
class NoteVotes:
    text: str = field(repr=False)
    cast: Sequence[Vote]
    """Every vote, vote against and veto."""

    @cached_property
    def votes(self) -> list[Vote]:
        """The votes for a span that no veto touches."""
        return not_vetoed(self.cast)

    @cached_property
    def against(self) -> dict[Vote, frozenset[str]]:
        """For each vote that any function opposes, the names of those functions."""
        return opponents(self.cast)

    @cached_property
    def twins(self) -> dict[Vote, Vote]:
        """For each name that an earlier terminology has too, that one's vote. They do not clash."""
        first: dict[tuple[int, int], Vote] = {}
        terms = (vote for vote in self.votes if vote.is_a_term)
        return {v: twin for v in terms if (twin := first.setdefault((v.start, v.end), v)) is not v}

    def of_layer(self, built_in: bool) -> Self:
        """Return a copy with only the votes for built-in labels, or only those for the user's."""
        own = (vote for vote in self.cast if vote.label.built_in == built_in)
        return replace(self, cast=[vote for vote in own if vote not in self.twins])
