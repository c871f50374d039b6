"""What the tagger is shown beside the text. Votes are pooled, and name no function."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from taxalink.corpus import HOMO_SAPIENS, Mention
from taxalink.kb.grammar import SPANISH
from taxalink.labeling.note import Note
from taxalink.models import tags

VOTES, HINTS, ENDS = range(3)


class Hint(IntEnum):
    """What the KB and the language say of a token. The order is part of a model's format."""

    NONE = 0
    UNUSUAL = 1
    IN_NCBI = 2
    ORGANISM = 3
    PERSON = 4


def clues(note: Note, by_rules: Sequence[Mention]) -> NDArray[np.int64]:
    """For each token: the rules' tag, a hint, and whether a nested mention ends there."""
    hints = unaided_hints(note)
    for hit in note.matches:
        if hit.name and hit.name.is_scientific:
            hints[hit.start : hit.stop] = Hint.IN_NCBI
    for hit in note.known:
        hints[hit.start : hit.stop] = Hint.PERSON if hit.code == HOMO_SAPIENS else Hint.ORGANISM
    votes, ends = tags.encode(note, by_rules)
    return np.stack([votes, hints, ends])


def unaided_hints(note: Note) -> NDArray[np.int64]:
    """The hints with no KB."""
    hints = np.zeros(len(note.tokens), dtype=np.int64)
    hints[note.positions(SPANISH.is_unusual)] = Hint.UNUSUAL
    return hints


def blind(length: int) -> NDArray[np.int64]:
    """In place of the clues, for a tagger or a sentence that is shown none."""
    none = np.zeros((3, length), dtype=np.int64)
    none[VOTES] = tags.BLIND
    return none
