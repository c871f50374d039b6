"""Inducing a glossary from notes in two languages, which need not be translations of each other.

A word's gloss is the pack's word that is nearest in meaning, spelling, rate and neighbours.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from taxalink.core import Document, zipf
from taxalink.core.tokens import Tokens, name_key
from taxalink.kb import Store
from taxalink.kb.records import LATIN_TOPICS
from taxalink.lexicon.binomials import binomials
from taxalink.models.discovery.glossary import Glossary
from taxalink.models.discovery.word_vectors import Embedder
from taxalink.support.progress import progress

_MOST_WORDS, _MOST_GLOSSES, _MOST_NEIGHBOURS = 40_000, 25_000, 1500
_LONGEST_WORD = 40
_BLOCK = 1000  # words at a time, which bounds the memory

# The weights of a gloss's score, beside the cosine of the two words' vectors.
_SPELLING, _NEIGHBOURS, _TOO_RARE, _TOO_COMMON = 0.5, 1.5, 0.03, 0.02
_USUAL_NEIGHBOURS = 0.5  # of a right gloss, as a share of the nearest
_FEW_USES = 10  # at which a word's neighbours count for half
_SAME_RATE, _FALSE_FRIEND = 0.7, 2.0  # as log ratios
# A gloss that is a name needs a higher score if the word is too rare for its neighbours to help.
_LEAST_SCORE, _MORE_FOR_A_NAME = 0.75, 0.4
# The meaning and spelling of a word like "de" say little, so its neighbours decide.
_OF_A_FUNCTION_WORD, _LONGEST_FUNCTION_WORD, _FUNCTION_WORD_RATE = 0.15, 3, 0.0006

_Scores = NDArray[np.float32]


class _Corpus:
    def __init__(self, notes: Iterable[Document]) -> None:
        self.counts, self.pairs = Counter[str](), Counter[tuple[str, str]]()
        for note in notes:
            tokens = Tokens(note.text)
            pairs = zip(tokens.texts, tokens.keys, strict=True)
            words = ["0" if key.isdigit() else text.lower() for text, key in pairs if key != "'"]
            self.counts.update(words)
            self.pairs.update(pairwise(words))
        self.size = self.counts.total()

    def commonest(self, count: int) -> list[str]:
        words = (word for word, _ in self.counts.most_common())
        return [word for word in words if word.isalpha() and len(word) < _LONGEST_WORD][:count]

    def is_function_word(self, kb: Store, word: str) -> bool:
        short = len(word) <= _LONGEST_FUNCTION_WORD
        if not short or self.counts[word] < _FUNCTION_WORD_RATE * self.size:
            return False
        return kb.grammar.frequency(word) >= zipf.FUNCTION_WORD

    def neighbours(self, words: Sequence[str], columns: Mapping[str, int]) -> Any:
        """Return a sparse row for each word, counting its neighbours that are in `columns`."""
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.feature_extraction.text import TfidfTransformer

        rows: dict[str, Counter[int]] = {word: Counter() for word in words}
        for (first, second), count in self.pairs.items():
            if first in rows and second in columns:
                rows[first][2 * columns[second]] += count
            if second in rows and first in columns:
                rows[second][2 * columns[first] + 1] += count
        every = [dict.fromkeys(range(2 * _MOST_NEIGHBOURS), 1)]
        counts = DictVectorizer(dtype=np.float32).fit(every).transform(rows.values())
        return TfidfTransformer().fit_transform(counts.sqrt())


def induce(
    notes: Sequence[Document],
    kb: Store,
    examples: Sequence[Document],
    pack: Store,
    embedder: Embedder | None,
) -> Glossary:
    """Return a glossary from the words of `notes` to those of `examples`, which `pack` reads."""
    ours, theirs = _Corpus(notes), _Corpus(examples)
    words = [word for word in ours.commonest(_MOST_WORDS) if not _is_latin(kb, word)]
    glosses = list(dict.fromkeys([*theirs.commonest(_MOST_GLOSSES), *_words_of_names(pack)]))
    if not words:
        return Glossary(kb.language.code, pack.language.code, {})
    match = _Match(words, ours, kb, glosses, theirs, pack, embedder)
    first = match.best(_MOST_NEIGHBOURS)
    columns = {t: n for n, (t, _) in enumerate(theirs.counts.most_common(_MOST_NEIGHBOURS))}
    glossed = {t: columns[first.get(t, t)] for t in ours.counts if first.get(t, t) in columns}
    best = match.best(
        len(words), ours.neighbours(words, glossed), theirs.neighbours(glosses, columns)
    )
    changed = {word: gloss for word, gloss in sorted(best.items()) if gloss != word}
    return Glossary(kb.language.code, pack.language.code, changed)


class _Match:
    def __init__(
        self,
        words: Sequence[str],
        ours: _Corpus,
        kb: Store,
        glosses: Sequence[str],
        theirs: _Corpus,
        pack: Store,
        embedder: Embedder | None,
    ) -> None:
        self._words, self._glosses = words, glosses
        self._keys = [list(map(name_key, each)) for each in (words, glosses)]
        self._vectors = [_embedded(embedder, each) for each in (words, glosses) if embedder]
        self._uses = np.array([ours.counts[word] for word in words], dtype=np.float32)[:, None]
        uses = np.array([theirs.counts[gloss] + 0.5 for gloss in glosses], dtype=np.float32)
        self._expected = np.log1p(uses * ours.size / theirs.size)
        named = [any(name.in_lexicon for name in pack.named(key)) for key in self._keys[1]]
        self._is_name = np.array(named)
        self._is_function_word = [
            np.array([corpus.is_function_word(each, word) for word in listed])
            for corpus, each, listed in ((ours, kb, words), (theirs, pack, glosses))
        ]

    def best(self, count: int, ours: Any = None, theirs: Any = None) -> dict[str, str]:
        """Return good glosses for the first `count` words, using neighbour matrices if given."""
        found = {}
        for start in progress(range(0, min(count, len(self._words)), _BLOCK), "Translating words"):
            block = slice(start, start + _BLOCK)
            scores, meaning, spelling = self._scores(block)
            trust = self._uses[block] / (self._uses[block] + _FEW_USES)
            if ours is not None:
                near = (theirs @ ours[block].T.toarray()).T
                fit = near - _USUAL_NEIGHBOURS * near.max(axis=1, keepdims=True)
                scores += _NEIGHBOURS * trust * fit
                rows, columns = self._is_function_word[0][block], self._is_function_word[1]
                alike = _OF_A_FUNCTION_WORD * (meaning[rows] + spelling[rows])
                scores[rows] = (1 + near[rows] + alike) * columns
            best = scores.argmax(axis=1)
            least = _LEAST_SCORE + _MORE_FOR_A_NAME * self._is_name[best] * (1 - trust[:, 0])
            for row in np.flatnonzero(scores.max(axis=1) >= least).tolist():
                found[self._words[start + row]] = self._glosses[best[row]]
        return found

    def _scores(self, block: slice) -> tuple[_Scores, _Scores, _Scores]:
        """Return the total, meaning and spelling scores of a block of words against every gloss."""
        keys, others = self._keys[0][block], self._keys[1]
        spelling = process.cdist(keys, others, scorer=Indel.normalized_similarity, dtype=np.float32)
        meaning = self._vectors[0][block] @ self._vectors[1].T if self._vectors else spelling**2
        rate = np.log1p(self._uses[block]) - self._expected
        scores = meaning + _SPELLING * spelling
        scores -= _TOO_RARE * np.maximum(0, rate - _SAME_RATE) ** 2
        scores -= _TOO_COMMON * np.maximum(0, -rate)
        scores[(spelling == 1) & (rate > _FALSE_FRIEND) & ~self._is_name] = 0
        return scores, meaning, spelling


def _embedded(embedder: Embedder, words: Sequence[str]) -> _Scores:
    """Return the words' unit vectors, centred since their mean mostly encodes the language."""
    vectors = embedder.embed([word] for word in words)
    vectors = vectors - vectors.mean(axis=0)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


def _words_of_names(kb: Store) -> list[str]:
    texts = (name.text.lower() for name in kb.lexicon() if name.kind.name not in LATIN_TOPICS)
    return sorted({word for text in texts for word in Tokens(text).texts if word.isalpha()})


def _is_latin(kb: Store, word: str) -> bool:
    """Return whether a word is part of a scientific name, and no everyday word."""
    key = name_key(word)
    latin = binomials(kb).is_epithet(key) or any(name.is_scientific for name in kb.named(key))
    return latin and kb.grammar.frequency(word) < zipf.ORDINARY
