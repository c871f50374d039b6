"""Choosing among candidates with a logistic model whose weights are plain data."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from taxalink.corpus import HOMO_SAPIENS, NO_CODE, Code, Label, Mention
from taxalink.corpus.tokens import name_key
from taxalink.labeling.function import Vote
from taxalink.labeling.note import Note
from taxalink.linker.annotations import Annotations
from taxalink.linker.candidates import Candidates, Evidence

BIAS = "bias"
# In log-odds. The rules level ranks by these, and training starts from them.
DEFAULT_WEIGHTS = {
    BIAS: -3.0,
    "annotated": 12.0,
    "voted": 6.0,
    "named": 3.0,
    "likeliest_homonym": 1.0,
    "in_lexicon": 1.0,
    "similar_name": 5.0,
    "similar_in_lexicon": 1.0,
    "similar_annotation": 6.0,
    "elsewhere_in_note": 1.0,
    "head": 2.2,
    "narrowed_head": 2.0,
    "words_after_head": 0.4,
    "head_share": 1.0,
}
_LOWEST_GUESS = -1.5  # under a chance of about one in five, no code is the better answer
# The features that stand for a generator, the most direct first.
_REASONS = (
    *("annotated", "voted", "named"),
    *("similar_annotation", "similar_name", "head", "narrowed_head"),
)


@dataclass(frozen=True)
class Ranker:
    weights: Mapping[str, float] = field(default_factory=DEFAULT_WEIGHTS.copy)
    annotations: Annotations = field(default_factory=Annotations)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_text("utf-8"))
        counts = {
            key: Counter({Code.parse(code): int(count) for code, count in codes.items()})
            for key, codes in stored["annotations"].items()
        }
        weights = {name: float(weight) for name, weight in stored["weights"].items()}
        return cls(DEFAULT_WEIGHTS | weights, Annotations(counts))

    def save(self, path: Path) -> None:
        annotations = {
            key: {str(code): count for code, count in codes.items()}
            for key, codes in self.annotations.counts.items()
        }
        stored = {"weights": self.weights, "annotations": annotations}
        path.write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n", "utf-8")

    def score(self, evidence: Evidence) -> float:
        return self.weights[BIAS] + sum(self.weights[name] * x for name, x in evidence.items())

    def link(self, note: Note, votes: Sequence[Vote], mentions: Iterable[Mention]) -> list[Mention]:
        """The mentions, in order, each with its best code."""
        candidates = Candidates(note, votes, self.annotations)
        return [self._link(mention, candidates) for mention in mentions]

    def _link(self, mention: Mention, candidates: Candidates) -> Mention:
        if mention.label == Label.HUMAN:
            return replace(mention, code=HOMO_SAPIENS, reason="human")
        key = name_key(mention.text)
        found = candidates.known(mention, key) or {
            code: evidence
            for code, evidence in candidates.guessed(mention, key).items()
            if self.score(evidence) >= _LOWEST_GUESS
        }
        if not found:
            return replace(mention, code=NO_CODE, reason="nothing_fits")
        best = min(found, key=lambda code: (-self.score(found[code]), str(code)))
        reason = next(reason for reason in _REASONS if reason in found[best])
        return replace(mention, code=best, reason=reason)
