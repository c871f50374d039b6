"""Names that are written much like another."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from math import hypot, log
from typing import TypeVar

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from taxalink.kb.grammar import SPANISH
from taxalink.kb.name_index import NameIndex
from taxalink.threads import cached_property

T = TypeVar("T")

MIN_SIMILARITY = 0.8
_FIRST_WORDS = 12  # how many corrections of the first word are followed up
_LEAST_COSINE = 0.55
_ROOT = 6  # letters
sound = lru_cache(20_000)(SPANISH.sound)


def nearest(
    key: str, choices: Sequence[str], limit: int, cutoff: float = MIN_SIMILARITY
) -> list[tuple[str, float]]:
    """The choices most like the key, with their edit similarity."""
    # rapidfuzz rounds its cutoff, and would drop one edit in five letters at exactly 0.8.
    found = process.extract(
        key, choices, scorer=OSA.normalized_similarity, score_cutoff=cutoff - 1e-6, limit=limit
    )
    return [(choice, similarity) for choice, similarity, _ in found if choice]


def within(word: str, choices: Sequence[str], edits: int) -> list[tuple[str, int]]:
    """The nearest few choices that are at most so many edits away, with their edit distance."""
    found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=edits)
    return [(choice, int(distance)) for choice, distance, _ in found]


def edits_allowed(word: str) -> int:
    return 0 if len(word) < 5 else 1 if len(word) < 7 else 2


def similar_keys(kb: NameIndex, key: str, limit: int) -> list[tuple[str, float]]:
    """The nearest of all the KB's keys, which may be millions."""
    return nearest(key, sorted(set(_neighbours(kb, key))), limit)


def _neighbours(kb: NameIndex, key: str) -> Iterator[str]:
    """The keys worth comparing: those whose first word is much like the query's."""
    first, *rest = key.split() or [""]
    starts = _similar_first_words(kb, first).copy()
    if not rest:
        yield from starts
        starts = []
    elif kb.named(first + rest[0]) or kb.continues(first + rest[0]):  # a space too many
        yield first + rest[0]
        starts.append(first + rest[0])
    if not kb.continues(first):  # a space too few, or a letter in its place
        starts += [first[:n] for n in range(3, min(len(first), 40)) if kb.continues(first[:n])]
    for word in starts:
        yield from kb.keys_after(word, len(key) + 4, len(key) - 4)


@lru_cache(10_000)
def _similar_first_words(kb: NameIndex, first: str) -> list[str]:
    words = [w for n in range(len(first) - 2, len(first) + 3) for w in kb.first_words(n)]
    cutoff = 0.75 if len(first) > 3 else 0.6
    return [word for word, _ in nearest(first, words, _FIRST_WORDS, cutoff)]


class FuzzyIndex:
    """Over a few thousand keys. Each of its tables is made when it is first needed."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys = list(keys)

    def by_stem(self, key: str) -> list[str]:
        return self._stems.get(SPANISH.stem(key), [])

    def by_sound(self, key: str) -> list[str]:
        return self._sounds.get(SPANISH.sound(key).replace(" ", ""), []) if len(key) > 4 else []

    def by_edits(self, key: str) -> list[tuple[str, float]]:
        if len(key) > 4:
            lengths = range(len(key) * 3 // 4, len(key) * 4 // 3 + 1)
            alike = [other for length in lengths for other in self._lengths.get(length, ())]
            return nearest(key, alike, limit=4, cutoff=0.75)
        # Any edit makes another word of a short one, but for letters out of order: "VCH".
        return [
            (k, 0.8) for k in self._lengths.get(len(key), ()) if sorted(k) == sorted(key) and k[2:]
        ]

    def within(self, word: str, edits: int) -> list[tuple[str, int]]:
        """Quick enough for every word of a note, since it keeps to the word's first sound."""
        return within(word, self._first_sounds.get(_first_sound(word), []), edits)

    def by_root(self, word: str) -> list[tuple[str, float]]:
        """The one-word name that begins most like this word, and the share of it that does."""
        alike = self._roots.get(word[:_ROOT], []) if len(word) > _ROOT else []
        shares = [(key, Prefix.similarity(key, word) / len(key)) for key in alike if " " not in key]
        return sorted(shares, key=lambda pair: (-pair[1], pair[0]))[:1]

    def by_last_word(self, word: str) -> list[str]:
        """The names of two words that end in this one, as species of one epithet do."""
        return self._last_words.get(word, [])

    def by_ngrams(self, key: str) -> list[tuple[str, float]]:
        """By the TF-IDF cosine of their trigrams, which the order of words does not upset."""
        return self._trigrams.nearest(key) if self.keys else []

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
    def _first_sounds(self) -> dict[str, list[str]]:
        return self._grouped(_first_sound)

    @cached_property
    def _last_words(self) -> dict[str, list[str]]:
        return self._grouped(lambda key: key.partition(" ")[2])

    @cached_property
    def _sounds(self) -> dict[str, list[str]]:
        sounds = SPANISH.sound("\n".join(self.keys)).replace(" ", "").split("\n")  # all at once
        return self._grouped(dict(zip(self.keys, sounds, strict=False)).__getitem__)

    @cached_property
    def _trigrams(self) -> "_Trigrams":
        return _Trigrams(self.keys)


class _Trigrams:
    """An inverted index. scikit-learn takes longer to import than this takes to make."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = keys
        self._terms: dict[str, int] = {}
        terms = [[self._terms.setdefault(t, len(self._terms)) for t in _trigrams(k)] for k in keys]
        rows = np.repeat(np.arange(len(keys)), list(map(len, terms)))
        cells, counts = np.unique(np.concatenate(terms) * len(keys) + rows, return_counts=True)
        columns, self._rows = np.divmod(cells, len(keys))
        sizes = np.bincount(columns)
        self._edges = [0, *np.cumsum(sizes).tolist()]
        self._idf = [1 + log((1 + len(keys)) / (1 + size)) for size in sizes.tolist()]
        weights = counts * np.array(self._idf)[columns]
        self._weights = weights / np.sqrt(np.bincount(self._rows, weights**2))[self._rows]
        self._zeros = np.zeros(len(keys))

    def nearest(self, key: str) -> list[tuple[str, float]]:
        counts = Counter(self._terms[term] for term in _trigrams(key) if term in self._terms)
        weights = {term: count * self._idf[term] for term, count in counts.items()}
        cosines, length = self._zeros.copy(), hypot(*weights.values())
        for term, weight in weights.items():
            cells = slice(self._edges[term], self._edges[term + 1])
            cosines[self._rows[cells]] += self._weights[cells] * weight / length
        close = (cosines >= _LEAST_COSINE).nonzero()[0]
        found = [(self._keys[at], float(cosines[at])) for at in close]
        return sorted(found, key=lambda pair: (-pair[1], pair[0]))[:4]


def _trigrams(key: str) -> list[str]:
    return [f" {word} "[at : at + 3] for word in key.split() for at in range(len(word))]


def _first_sound(key: str) -> str:
    return sound(key[:3])[:1]
