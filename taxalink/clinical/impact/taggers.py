"""FLERT-Matcher's method for impact: a tagger for each axis, joined with the linked species."""

from collections.abc import Sequence
from pathlib import Path

from taxalink.clinical.impact.classifier import open_axes
from taxalink.core import AXES, Mention
from taxalink.lexicon.note import Note
from taxalink.models.tagger import Tagger


class AxisTaggers:
    def __init__(self, folder: Path) -> None:
        self._taggers = {axis: Tagger(folder / axis) for axis in AXES}

    def classify(self, note: Note, mentions: Sequence[Mention]) -> list[Mention]:
        """Return the mentions, each with the axes whose tagger marks the same span."""
        species = [m for m in mentions if m.label.is_organism]
        starts = {note.span(mention.start, mention.end).start for mention in species}
        marked = {
            axis: {(m.start, m.end) for m in tagger.tag(note, (), only=starts)}
            for axis, tagger in self._taggers.items()
        }
        return [
            m.with_attributes(
                impact=tuple(axis for axis in open_axes(m) if (m.start, m.end) in marked[axis])
            )
            if m.label.is_organism
            else m
            for m in mentions
        ]
