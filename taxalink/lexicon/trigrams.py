"""Finding similar keys by the TF-IDF cosine of their character trigrams."""

from collections import Counter
from math import hypot, log

import numpy as np

_LEAST_COSINE = 0.55


class TrigramIndex:
    """An inverted index in NumPy, which builds in less time than scikit-learn takes to import."""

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

    def nearest(self, key: str) -> list[tuple[str, float]]:
        counts = Counter(self._terms[term] for term in _trigrams(key) if term in self._terms)
        weights = {term: count * self._idf[term] for term, count in counts.items()}
        cosines, length = np.zeros(len(self._keys)), hypot(*weights.values())
        for term, weight in weights.items():
            cells = slice(self._edges[term], self._edges[term + 1])
            cosines[self._rows[cells]] += self._weights[cells] * weight / length
        close = (cosines >= _LEAST_COSINE).nonzero()[0]
        found = [(self._keys[at], float(cosines[at])) for at in close]
        return sorted(found, key=lambda pair: (-pair[1], pair[0]))[:4]


def _trigrams(key: str) -> list[str]:
    return [f" {word} "[at : at + 3] for word in key.split() for at in range(len(word))]
