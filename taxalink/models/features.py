"""The tagger's inputs beside the text. Votes are pooled, so no input names a function."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from taxalink.core import HOMO_SAPIENS, Mention
from taxalink.core.grammar import Grammar
from taxalink.lexicon.note import Note
from taxalink.models.tags import TagSet
from taxalink.support.memo import memoized

VOTES, HINTS, ENDS = range(3)


class Hint(IntEnum):
    """What the KB and the language say of a token. The order is part of a model's format."""

    NONE = 0
    UNUSUAL = 1
    IN_NCBI = 2
    ORGANISM = 3
    PERSON = 4


def token_features(note: Note, by_rules: Sequence[Mention], tag_set: TagSet) -> NDArray[np.int64]:
    """Return, for each token, the rules' tag, a hint, and whether a nested mention ends there."""
    hints = hints_without_kb(note)
    for hit in note.matches:
        if hit.name and hit.name.is_scientific:
            hints[hit.start : hit.stop] = Hint.IN_NCBI
    for hit in note.known:
        hints[hit.start : hit.stop] = Hint.PERSON if hit.code == HOMO_SAPIENS else Hint.ORGANISM
    votes, ends = tag_set.encode(note, by_rules)
    return np.stack([votes, hints, ends])


def hints_without_kb(note: Note) -> NDArray[np.int64]:
    """Return each token's hint as if the KB were empty: UNUSUAL or NONE."""
    hints = np.zeros(len(note.tokens), dtype=np.int64)
    hints[note.positions(_unusual(note.grammar))] = Hint.UNUSUAL
    return hints


@cache
def _unusual(grammar: Grammar) -> Callable[[str], bool]:
    return memoized(grammar.is_unusual)


def no_features(length: int, tag_set: TagSet) -> NDArray[np.int64]:
    """Return blank features, for a tagger that uses no votes or a sentence with masked votes."""
    none = np.zeros((3, length), dtype=np.int64)
    none[VOTES] = tag_set.no_vote
    return none
