"""The codes that a mention may have, each with the evidence for it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from taxalink.corpus import HOMO_SAPIENS, Code, Mention
from taxalink.kb.records import NOT_NAMES
from taxalink.kb.search import MIN_SIMILARITY, similar_names
from taxalink.labeling.function import Vote
from taxalink.labeling.note import Note
from taxalink.linker.annotations import Annotations

Evidence = dict[str, float]
"""Features by name, each from 0 to 1. None of them names a labeling function."""
_Clue = tuple[Code, str, float]


class _Named(NamedTuple):
    start: int
    end: int
    code: Code
    voted: bool


class Candidates:
    """The generators, for one note."""

    def __init__(self, note: Note, votes: Sequence[Vote], annotations: Annotations) -> None:
        self._kb = note.kb
        self._annotations = annotations
        spans = [(vote.span, True) for vote in votes] + [(hit, False) for hit, _ in note.names()]
        self._named = sorted(
            (
                _Named(*note.offsets(span), span.code, voted)
                for span, voted in spans
                if span.code and span.code != HOMO_SAPIENS
            ),
            key=lambda named: named.start,
        )
        self._ends: dict[Code, set[int]] = {}
        for named in self._named:
            self._ends.setdefault(named.code, set()).add(named.end)

    def of(self, mention: Mention, key: str) -> dict[Code, Evidence]:
        return self.known(mention, key) or self.guessed(mention, key)

    def known(self, mention: Mention, key: str) -> dict[Code, Evidence]:
        """From the votes, the KB and the annotations, for the mention as a whole."""
        return _gather(self._whole(mention, key))

    def guessed(self, mention: Mention, key: str) -> dict[Code, Evidence]:
        """From similar names, and from the shorter names inside the mention."""
        return _gather([*self._similar(mention, key), *self._heads(mention)])

    def _whole(self, mention: Mention, key: str) -> Iterator[_Clue]:
        for named in self._inside(mention):
            if named.voted and (named.start, named.end) == (mention.start, mention.end):
                yield named.code, "voted", 1.0
        names = [name for name in self._kb.named(key) if name.kind.name not in NOT_NAMES]
        for name in names:
            yield name.code, "named", 1.0
            yield name.code, "likeliest_homonym", name.code == names[0].code
            yield name.code, "in_lexicon", name.in_lexicon
        for code, share in self._annotations.shares(key).items():
            yield code, "annotated", share

    def _similar(self, mention: Mention, key: str) -> Iterator[_Clue]:
        for hit in similar_names(self._kb, key, limit=5):
            yield hit.name.code, "similar_name", _above_cutoff(hit.similarity)
            yield hit.name.code, "similar_in_lexicon", hit.name.in_lexicon
            ends = self._ends.get(hit.name.code, ())
            elsewhere = any(not mention.start < end <= mention.end for end in ends)
            yield hit.name.code, "elsewhere_in_note", elsewhere
        for code, similarity in self._annotations.similar(key, MIN_SIMILARITY):
            yield code, "similar_annotation", _above_cutoff(similarity)

    def _heads(self, mention: Mention) -> Iterator[_Clue]:
        """A known name with unknown words around it: that name, or something narrower."""
        for head in self._inside(mention):
            share = (head.end - head.start) / (mention.end - mention.start)
            if share == 1:
                continue
            for code, feature in ((head.code, "head"), (head.code.narrowed(), "narrowed_head")):
                yield code, feature, 1.0
                yield code, "head_share", share
            yield head.code.narrowed(), "words_after_head", head.end < mention.end

    def _inside(self, mention: Mention) -> list[_Named]:
        first, last = (
            bisect_left(self._named, offset, key=lambda named: named.start)
            for offset in (mention.start, mention.end)
        )
        return [named for named in self._named[first:last] if named.end <= mention.end]


def _gather(clues: Iterable[_Clue]) -> dict[Code, Evidence]:
    candidates: dict[Code, Evidence] = {}
    for code, feature, value in clues:
        evidence = candidates.setdefault(code, {})
        evidence[feature] = max(value, evidence.get(feature, 0.0))
    return candidates


def _above_cutoff(similarity: float) -> float:
    return max(0.0, (similarity - MIN_SIMILARITY) / (1 - MIN_SIMILARITY))
