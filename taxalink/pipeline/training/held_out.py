"""Setting annotated notes aside, so that each stage is scored on notes that it never saw."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from taxalink.core import Document

FEWEST_NOTES, FEWEST_MENTIONS = 30, 20
FOLDS = 5  # for the stages that are quick enough to be cross-validated
TOO_LITTLE = (
    f"there is too little gold to tell if it helps. That takes {FEWEST_NOTES} different annotated "
    f"notes, with {FEWEST_MENTIONS} mentions in those that are held out. Annotate more notes."
)
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 10, 200
_OTHER_VOWELS = str.maketrans("aeiouAEIOU", "oiuaeOIUAE")


@dataclass(frozen=True)
class Split:
    """The gold in two parts. If it is too little to score a stage on, none is held out."""

    whole: list[Document]
    training: list[Document]
    held_out: list[Document]

    @classmethod
    def of(cls, gold: Sequence[Document], seed: int) -> Self:
        if sum(map(_checked_share, distinct(gold))) >= FEWEST_NOTES:
            training, held_out = set_aside(gold, seed)
            if sum(len(note.mentions) for note in held_out) >= FEWEST_MENTIONS:
                return cls(list(gold), training, held_out)
        return cls(list(gold), list(gold), [])


def set_aside(gold: Sequence[Document], seed: int) -> tuple[list[Document], list[Document]]:
    """Return the notes to train on, and a fifth that are held out and have no copy among those."""
    notes = distinct(gold)
    count = min(_MOST_HELD_OUT, max(_FEWEST_HELD_OUT, len(notes) // FOLDS))
    held_out = random.Random(seed).sample(notes, count)
    return without(gold, held_out), held_out


def copies(notes: Iterable[Document]) -> list[list[Document]]:
    """Group the notes whose texts are the same, apart from case and spacing."""
    groups: dict[str, list[Document]] = {}
    for note in notes:
        groups.setdefault(_content(note), []).append(note)
    return list(groups.values())


def distinct(notes: Iterable[Document]) -> list[Document]:
    """Return the first copy of each note."""
    return [first for first, *_ in copies(notes)]


def without(notes: Iterable[Document], held_out: Iterable[Document]) -> list[Document]:
    """Return the notes that are no copy of a held-out one, whatever their names."""
    taken = set(map(_content, held_out))
    return [note for note in notes if not taken or _content(note) not in taken]


def with_unknown_names(notes: Sequence[Document]) -> list[Document]:
    """Return the notes with other vowels in the names that only one of them has.

    No lexicon has such names, as it will lack some in new notes. The offsets stay as they are.
    """
    counts = Counter(text for note in notes for text in {m.text.lower() for m in note.mentions})
    changed = []
    for note in notes:
        letters = list(note.text)
        for m in (m for m in note.mentions if counts[m.text.lower()] == 1):
            letters[m.start : m.end] = note.text[m.start : m.end].translate(_OTHER_VOWELS)
        changed.append(replace(note, text="".join(letters)))
    return changed


def _checked_share(note: Document) -> float:
    return 1.0 if note.checked is None else sum(map(len, note.checked)) / len(note.text)


def _content(note: Document) -> str:
    return " ".join(note.text.casefold().split())
