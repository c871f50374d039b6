"""The codes that a user's annotations gave to each name."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from rapidfuzz import process
from rapidfuzz.distance import OSA

from taxalink.corpus import Code, Document, Label
from taxalink.corpus.tokens import name_key


@dataclass(frozen=True)
class Annotations:
    counts: dict[str, Counter[Code]] = field(default_factory=dict, repr=False)
    """By folded name, how many notes gave it each code."""

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        counts: dict[str, Counter[Code]] = {}
        for document in documents:
            coded = [(m.text, m.code) for m in document.mentions if m.label == Label.SPECIES]
            for key, code in dict.fromkeys((name_key(text), c) for text, c in coded if c):
                counts.setdefault(key, Counter())[code] += 1
        return cls(dict(sorted(counts.items())))

    def without(self, document: Document) -> "Annotations":
        """As if this note had not been annotated."""
        counts = dict(self.counts)
        for key, own in Annotations.of([document]).counts.items():
            if others := counts[key] - own:
                counts[key] = others
            else:
                del counts[key]
        return Annotations(counts)

    def shares(self, key: str) -> dict[Code, float]:
        codes = self.counts.get(key, Counter())
        return {code: count / codes.total() for code, count in codes.items()}

    def similar(self, key: str, cutoff: float) -> list[tuple[Code, float]]:
        """The codes of the nearest names, each with its name's similarity."""
        nearest = process.extract(
            key, list(self.counts), scorer=OSA.normalized_similarity, score_cutoff=cutoff, limit=3
        )
        return [(code, score) for name, score, _ in nearest for code in self.counts[name]]
