"""Classifying linked mentions as pets, causes of injury, foods or hospital infections."""

import json
import tomllib
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

from taxalink.clinical.groups import FOOD_TOPICS, groups
from taxalink.core import AXES, Assertion, Code, Mention, linear
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

Features = dict[str, float]
RULES: dict[str, Features] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LEARNED = Path(__file__).with_name("learned.json")
_NEAR = 12, 8  # tokens before and after a mention, whose words are features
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
# These are sought only around the members of one group.
_ANIMAL_WINDOWS = {"kept_nearby": (15, 6)}
_MICROBE_WINDOWS = {"cultured": (25, 10), "multiresistant": (3, 4), "on_arrival": (25, 10)}
_EPISODE = 80  # tokens from the account of an infection to its culture, across sentences
_LONG_LIST = 5  # different codes in a sentence


class _Organism(NamedTuple):
    mention: Mention
    code: Code
    span: Span
    values: Features


def features(note: Note, mentions: Sequence[Mention]) -> dict[Mention, Features]:
    """Return the features of each organism mention, from its lineage, context and attributes.

    Stored models hold weights by feature name, so a name keeps its meaning.
    """
    organisms = [
        _organism(note, mention, mention.code)
        for mention in mentions
        if mention.label.is_organism and mention.code and mention.code.taxids
    ]
    if not organisms:
        return {}
    animals = [o for o in organisms if "animal" in o.values]
    injured = any("injury" in o.values and not o.values["negated"] for o in animals)
    stay = _starts(note, "in_hospital", organisms)
    for _, _, span, values in organisms:
        values["injury_in_note"] = injured
        values["in_hospital_before"] = min(1.0, bisect_left(stay, span.start) / 3)
    named = [o for o in organisms if "unspecific" not in o.values]
    _mark_lists(note, named)
    _mark_differential(note, named)
    _mark_animals(note, [o for o in named if "animal" in o.values])
    _mark_foods(note, [o for o in named if "edible" in o.values])
    _mark_cereals(note, [o for o in named if "grass" in o.values])
    _mark_microbes(note, [o for o in named if "microbe" in o.values and not o.values["negated"]])
    for each in organisms:
        seen = each.values | words_and_lineage(note, each.span, each.code)
        each.values.update({f"learned_{a}": linear.score(_learned()[a], seen) for a in AXES})
    return {o.mention: o.values for o in organisms}


def words_and_lineage(note: Note, span: Span, code: Code) -> Features:
    """Return the features that no rule weighs: the beginnings of nearby words, and the taxa."""
    sentence, (back, ahead) = note.sentence_at(span.start), _NEAR
    before = note.keys[max(sentence.start, span.start - back) : span.start]
    after = note.keys[span.stop : min(sentence.stop, span.stop + ahead)]
    words = {f"near {word[:6]}": 1.0 for word in (*before, *after) if word[3:].isalpha()}
    lineage = note.kb.drift.lineage(min(code.taxids))[-4:]
    return words | {f"under {taxon.taxid}": 0.5 for taxon in lineage} | {f"code {code}": 1.0}


@cache
def _learned() -> dict[str, Features]:
    return dict(json.loads(LEARNED.read_text("utf-8")))


def _organism(note: Note, mention: Mention, code: Code) -> _Organism:
    """Return an organism with the features that do not depend on other mentions."""
    span = note.span(mention.start, mention.end)
    values = dict.fromkeys(("bias", *groups(note.kb, code)), 1.0) | _near(note, span, _WINDOWS)
    values["negated"] = mention.assertion == Assertion.NEGATED
    values["uncertain"] = mention.assertion == Assertion.UNCERTAIN
    values["resistant"] = code.narrower
    values["late_in_note"] = span.start / len(note.tokens)
    if mention.status:
        values[f"status_{mention.status}"] = 1.0
    if mention.specimen:
        values[f"specimen_{mention.specimen}"] = 1.0
    return _Organism(mention, code, span, values)


def _near(note: Note, span: Span, windows: Mapping[str, tuple[int, int]]) -> Features:
    cues = note.cues
    return {
        cue: 1.0
        for cue, (back, ahead) in windows.items()
        if note.near(span, cues[cue], back=back, ahead=ahead)
    }


def _starts(note: Note, cue: str, organisms: Sequence[_Organism]) -> list[int]:
    """Return the start of each match of a cue, up to the end of the last organism's sentence."""
    stop = note.sentence_at(max(each.span.start for each in organisms)).stop
    return [span.start for span in note.find(note.cues[cue], range(stop))]


def _mark_lists(note: Note, organisms: Sequence[_Organism]) -> None:
    """Mark the organisms in a sentence that names many, which is seldom about the patient."""
    for _, in_sentence in groupby(organisms, lambda o: note.sentence_at(o.span.start)):
        listed = list(in_sentence)
        if len({o.code for o in listed}) >= _LONG_LIST:
            for each in listed:
                each.values["in_a_list"] = 1.0


def _mark_differential(note: Note, organisms: Sequence[_Organism]) -> None:
    """Mark the organisms that a differential diagnosis only recites, if a heading ends it."""

    def headings(cue: str) -> list[int]:
        return [s.start for s in note.find(note.cues[cue]) if note.starts_sentence(s)]

    if not organisms or not (starts := headings("differential")):
        return
    ends = headings("after_differential")
    for _, _, span, values in organisms:
        opened, closed = bisect_left(starts, span.start), bisect_left(ends, span.start)
        if opened and closed < len(ends):
            values["in_differential"] = bisect_left(ends, starts[opened - 1]) == closed


def _mark_animals(note: Note, animals: Sequence[_Organism]) -> None:
    """Mark the animal that caused an injury, and those only named before it in the sentence."""
    cues, blamed_in = note.cues, None
    for _, _, span, values in reversed(animals):
        values |= _near(note, span, _ANIMAL_WINDOWS)
        values["eaten"] = note.beside(span, cues["eaten"], cues["eaten_after"])
        sentence = note.sentence_at(span.start)
        if note.beside(span, cues["injured_by"], cues["injured_by_after"]):
            values["injured_by"], blamed_in = 1.0, sentence
        elif sentence == blamed_in:
            values["another_blamed"] = 1.0


def _mark_foods(note: Note, foods: Sequence[_Organism]) -> None:
    """Mark the names that are too vague to list as foods."""
    if not foods:
        return
    has_species = any("food_class" not in each.values for each in foods)
    food_words = {token for name in note.names(*FOOD_TOPICS) for token in name.tokens}
    for _, _, span, values in foods:
        values["class_beside_species"] = has_species and "food_class" in values
        # A palm tree has the code of a palm heart.
        values["no_food_name"] = "plant_group" in values and food_words.isdisjoint(span.tokens)


def _mark_cereals(note: Note, grasses: Sequence[_Organism]) -> None:
    """Mark the grasses that are named as a food rather than for their pollen."""
    for _, _, span, values in grasses:
        values["cereal"] = any(name.overlaps(span) for name in note.names(*FOOD_TOPICS))


def _mark_microbes(note: Note, microbes: Sequence[_Organism]) -> None:
    """Mark whether each microbe was cultured, and whether a cue of acquisition came before."""
    if not microbes:
        return
    acquired = _starts(note, "acquired", microbes)
    for mention, _, span, values in microbes:
        values |= _near(note, span, _MICROBE_WINDOWS)
        if mention.resistance:
            values["multiresistant"] = 1.0
        first = bisect_left(acquired, span.start - _EPISODE)
        values["acquired"] = first < bisect_left(acquired, note.sentence_at(span.start).stop)
        values["acquired_before"] = bisect_left(acquired, span.start) > 0
    proven = {o.code.taxids for o in microbes if o.values["acquired"] and "cultured" in o.values}
    for _, code, _, values in microbes:
        values["taxon_acquired"] = code.taxids in proven


def open_axes(mention: Mention) -> Sequence[str]:
    """Return the axes that a mention may support: only Food if its assertion is unknown."""
    return ("Food",) if mention.assertion == Assertion.UNKNOWN else AXES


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
        return float(linear.score(self.weights[axis], values))

    def classify(self, note: Note, mentions: Sequence[Mention]) -> list[Mention]:
        """Return the mentions, each with the impact axes that it supports."""
        found = features(note, mentions)
        return [
            m.with_attributes(
                impact=tuple(axis for axis in open_axes(m) if self.score(axis, found[m]) > 0)
            )
            if m in found
            else m
            for m in mentions
        ]
