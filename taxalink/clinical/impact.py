"""Pets, animal injuries, food and hospital infections, from a note's linked mentions."""

import json
import tomllib
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from taxalink.clinical.groups import groups
from taxalink.core import AXES, Assertion, Code, Mention
from taxalink.matching.note import Note

Features = dict[str, float]
RULES: dict[str, Features] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# How many tokens before and after a mention each cue may be, in its sentence.
_WINDOWS = {
    "contact": (25, 6),
    "called_a_pet": (15, 10),
    "owned": (1, 0),
    "injury": (10, 4),
    "allergy": (30, 5),
    "in_hospital": (40, 20),
    "nosocomial": (15, 8),
    "isolated": (15, 10),
}


def features(note: Note, mentions: Sequence[Mention]) -> dict[Mention, Features]:
    """The features of each organism mention, from its lineage, context and assertion."""
    organisms = [m for m in mentions if m.label.is_organism and m.code and m.code.taxids]
    if not organisms:
        return {}
    cues = note.language.impact_cues

    def is_near(mention: Mention, cue: str) -> bool:
        back, ahead = _WINDOWS[cue]
        return note.near(note.span(mention.start, mention.end), cues[cue], back=back, ahead=ahead)

    stay = [span.start for span in note.find(cues["in_hospital"])]
    injured = any(
        mention.assertion != Assertion.NEGATED
        and "animal" in groups(note.kb, mention.code or Code.of())
        and is_near(mention, "injury")
        for mention in organisms
    )
    found = {}
    for mention in organisms:
        assert mention.code
        span = note.span(mention.start, mention.end)
        near = (cue for cue in _WINDOWS if is_near(mention, cue))
        found[mention] = dict.fromkeys(("bias", *groups(note.kb, mention.code), *near), 1.0) | {
            "negated": mention.assertion == Assertion.NEGATED,
            "uncertain": mention.assertion == Assertion.UNCERTAIN,
            "resistant": mention.code.narrower,
            "injury_in_note": injured,
            "in_hospital_before": min(1.0, bisect_left(stay, span.start) / 3),
            "late_in_note": span.start / len(note.tokens),
        }
    return found


@dataclass(frozen=True)
class Classifier:
    """A logistic model for each axis. By default it has the bundled rule weights."""

    weights: Mapping[str, Features] = field(default_factory=RULES.copy)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_text("utf-8"))
        return cls({axis: {name: float(w) for name, w in stored[axis].items()} for axis in AXES})

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.weights, indent=1, sort_keys=True) + "\n", "utf-8")

    def score(self, axis: str, values: Features) -> float:
        return sum(weight * values.get(name, 0.0) for name, weight in self.weights[axis].items())

    def classify(self, note: Note, mentions: Sequence[Mention]) -> list[Mention]:
        """The mentions, each with the axes that it supports."""
        found = features(note, mentions)
        return [
            m.with_attributes(impact=tuple(axis for axis in AXES if self.score(axis, found[m]) > 0))
            if m in found
            else m
            for m in mentions
        ]
