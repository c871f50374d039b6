"""Indexes over a few thousand names, for finding those that are written much like another."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from math import hypot
from typing import Any, TypeVar

from rapidfuzz.distance import Prefix

from taxalink.kb.grammar import SPANISH
from taxalink.kb.search import nearest

T = TypeVar("T")

_LEAST_COSINE = 0.55
_ROOT = 6  # letters


class Lookalikes:
    def __init__(self, keys: list[str]) -> None:
        self.keys = keys

    def by_stem(self, key: str) -> list[str]:
        return self._stems.get(SPANISH.stem(key), [])

    def by_sound(self, key: str) -> list[str]:
        return self._sounds.get(SPANISH.sound(key).replace(" ", ""), []) if len(key) > 4 else []

    def by_edits(self, key: str) -> list[tuple[str, float]]:
        if len(key) > 4:
            lengths = range(len(key) * 3 // 4, len(key) * 4 // 3 + 1)
            alike = [other for length in lengths for other in self._lengths.get(length, ())]
            return nearest(key, alike, limit=4, cutoff=0.75)
        # Any slip makes another word of a short one, but for letters out of order: "VCH".
        return [
            (k, 0.8) for k in self._lengths.get(len(key), ()) if sorted(k) == sorted(key) and k[2:]
        ]

    def by_root(self, word: str) -> list[tuple[str, float]]:
        """The one-word name that begins most like this word, and the share of it that does."""
        alike = self._roots.get(word[:_ROOT], []) if len(word) > _ROOT else []
        shares = [(key, Prefix.similarity(key, word) / len(key)) for key in alike if " " not in key]
        return sorted(shares, key=lambda pair: (-pair[1], pair[0]))[:1]

    def by_last_word(self, word: str) -> list[str]:
        """The names of two words that end in this one, as species of one epithet do."""
        return self._last_words.get(word, [])

    def by_ngrams(self, key: str) -> list[tuple[str, float]]:
        """By the cosine of their character trigrams, which the order of words does not upset."""
        if not self.keys:
            return []
        # By hand, because `transform` spends ten times as long checking its input.
        vectorizer, columns = self._trigrams
        terms = map(vectorizer.vocabulary_.get, vectorizer.build_analyzer()(key))
        counts, idf = Counter(term for term in terms if term is not None), vectorizer.idf_
        weights = [count * idf[term] for term, count in counts.items()]
        cosines = weights @ columns[list(counts)] / (hypot(*weights) or 1)
        found = [
            (self.keys[at], float(cosines[at])) for at in (cosines >= _LEAST_COSINE).nonzero()[0]
        ]
        return sorted(found, key=lambda pair: (-pair[1], pair[0]))[:4]

    def _grouped(self, by: Callable[[str], T]) -> dict[T, list[str]]:
        groups: dict[T, list[str]] = {}
        for key in self.keys:
            groups.setdefault(by(key), []).append(key)
        return groups

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        return self._grouped(SPANISH.stem)

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        return self._grouped(lambda key: key[:_ROOT])

    @cached_property
    def _lengths(self) -> dict[int, list[str]]:
        return self._grouped(len)

    @cached_property
    def _last_words(self) -> dict[str, list[str]]:
        return self._grouped(lambda key: key.partition(" ")[2])

    @cached_property
    def _sounds(self) -> dict[str, list[str]]:
        sounds = SPANISH.sound("\n".join(self.keys)).replace(" ", "").split("\n")  # all at once
        return self._grouped(dict(zip(self.keys, sounds, strict=False)).__getitem__)

    @cached_property
    def _trigrams(self) -> tuple[Any, Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
        return vectorizer, vectorizer.fit_transform(self.keys).T.tocsr()
