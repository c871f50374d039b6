"""Word vectors from a multilingual encoder, which puts a word near its translation."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from taxalink.core import HOMO_SAPIENS, Code
from taxalink.kb import Store

_NEAREST = 10
_BLOCK = 2000  # words at a time, which bounds the memory
_LONGEST_ACRONYM = 6


class Embedder(NamedTuple):
    embed: Callable[[Iterable[Sequence[str]]], NDArray[np.float32]]
    """A function from names, each a list of words, to their vectors."""
    translates: bool = True


class Meanings:
    """A vector for each word, and the nearest of NCBI's English names and the lexicon's."""

    def __init__(self, kb: Store, words: Sequence[str], embedder: Embedder) -> None:
        names = [name for name in kb.index.common_names() if name.text.count(" ") < 2]
        names += [n for n in kb.lexicon() if n.names_organism and not n.text.istitle()]
        names = [name for name in names if name.code != HOMO_SAPIENS and embedder.translates]
        vectors = embedder.embed(map(_uncased, [*words, *(name.text for name in names)]))
        vectors -= vectors[: len(words)].mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        self.vectors = vectors[: len(words)]
        self.codes: list[Code | None] = [None] * len(words)
        self.similarity, self.density = np.zeros((2, len(words)))
        """The cosine with the nearest name, and the mean of those with the ten nearest."""
        self.translated = len(names) >= _NEAREST
        for start in range(0, len(words), _BLOCK) if self.translated else ():
            block = slice(start, start + _BLOCK)
            cosines = self.vectors[block] @ vectors[len(words) :].T
            self.codes[block] = [names[at].code for at in cosines.argmax(axis=1)]
            self.similarity[block] = cosines.max(axis=1)
            self.density[block] = np.partition(cosines, -_NEAREST)[:, -_NEAREST:].mean(axis=1)


def _uncased(text: str) -> list[str]:
    return (text if text.isupper() and len(text) <= _LONGEST_ACRONYM else text.lower()).split()
