"""Indexes over a few thousand names, for finding those that are written much like another."""

from functools import cached_property
from typing import Any

from taxalink.kb.grammar import SPANISH
from taxalink.kb.search import nearest

_LEAST_COSINE = 0.55


class Lookalikes:
    def __init__(self, keys: list[str]) -> None:
        self.keys = keys

    def by_stem(self, key: str) -> list[str]:
        return self._stems.get(SPANISH.stem(key), [])

    def by_sound(self, key: str) -> list[str]:
        return self._sounds.get(SPANISH.sound(key).replace(" ", ""), []) if len(key) > 4 else []

    def by_edits(self, key: str) -> list[tuple[str, float]]:
        if len(key) > 4:
            return nearest(key, self.keys, limit=4, cutoff=0.75)
        # Any slip makes another word of a short one, but for letters out of order: "VCH".
        return [(k, 0.8) for k in self.keys if len(k) == len(key) > 2 and sorted(k) == sorted(key)]

    def by_last_word(self, word: str) -> list[str]:
        """The names of two words that end in this one, as species of one epithet do."""
        return self._last_words.get(word, [])

    def by_ngrams(self, key: str) -> list[tuple[str, float]]:
        """By the cosine of their character trigrams, which the order of words does not upset."""
        if not self.keys:
            return []
        vectorizer, columns = self._trigrams
        cosines = vectorizer.transform([key]) @ columns
        close = (cosines.data >= _LEAST_COSINE).nonzero()[0]
        found = [(self.keys[cosines.indices[at]], float(cosines.data[at])) for at in close]
        return sorted(found, key=lambda pair: (-pair[1], pair[0]))[:4]

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for key in self.keys:
            index.setdefault(SPANISH.stem(key), []).append(key)
        return index

    @cached_property
    def _last_words(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for key in self.keys:
            if key.count(" ") == 1:
                index.setdefault(key.partition(" ")[2], []).append(key)
        return index

    @cached_property
    def _sounds(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        sounds = SPANISH.sound("\n".join(self.keys)).replace(" ", "").split("\n")
        for key, sound in zip(self.keys, sounds, strict=False):
            index.setdefault(sound, []).append(key)
        return index

    @cached_property
    def _trigrams(self) -> tuple[Any, Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
        return vectorizer, vectorizer.fit_transform(self.keys).T.tocsr()
