"""FLERT-Matcher's way to impact: a tagger for each axis, joined with the linked species."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from taxalink.corpus import Label, Mention
from taxalink.corpus.impact import AXES
from taxalink.labeling.note import Note
from taxalink.models.tagger import Tagger


class AxisTaggers:
    def __init__(self, folder: Path) -> None:
        self._taggers = {axis: Tagger(folder / axis) for axis in AXES}

    def classify(self, note: Note, mentions: Sequence[Mention]) -> list[Mention]:
        """The mentions, each with the axes whose tagger marks the same span."""
        species = [m for m in mentions if m.label == Label.SPECIES]
        starts = {note.span(mention.start, mention.end).start for mention in species}
        marked = {
            axis: {(m.start, m.end) for m in tagger.tag(note, (), only=starts)}
            for axis, tagger in self._taggers.items()
        }
        return [
            replace(m, impact=tuple(axis for axis in AXES if (m.start, m.end) in marked[axis]))
            if m.label == Label.SPECIES
            else m
            for m in mentions
        ]
