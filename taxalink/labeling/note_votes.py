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

    def of_layer(self, built_in: bool) -> Self:
        """Return a copy with only the votes for built-in labels, or only those for the user's."""
        return replace(self, cast=[vote for vote in self.cast if vote.label.built_in == built_in])
