"""Telling which language a note is in, and which of its sentences are in another."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from operator import add, lshift
from typing import NamedTuple

from taxalink.core import Language
from taxalink.languages.body import parted
from taxalink.languages.foreign import LETTERS, UNLISTED, Foreign, frequencies, words_in, zipf
from taxalink.languages.markers import packs_with, shared_words
from taxalink.support.memo import memoized

# It begins with a set of characters, which `re` finds far sooner than a look-behind.
_SENTENCE_BREAK = re.compile(
    r"[\r\n.!?:](?:(?<=[\r\n])[\r\n]*|(?<=[^\W\d_]{2}.)(?![\r\n])\s+(?=[^\sa-z]))"
)

# Evidence is on the Zipf scale: 1 is a word that is ten times as common in one language.
_UNSEEN = 1.5  # the frequency of a word that a full list lacks
_NOISE, _MOST_A_WORD = 0.4, 2.5
_BITS, _UNIT = 64, 2**30  # the bits in each field of a tally; the integer for an evidence of 1
_FIELD = 2**_BITS - 1
_PRIOR = 1.6  # for the default language
_HEADINGS_PRIOR = 0.3  # for the language of the headings instead, if that is another
_SWITCH = 1.7  # against a change of language between sentences


_Sentence = tuple[int, list[float], int]
"""A sentence's offset, its evidence for each language pack, and its count of words."""


class Detected(NamedTuple):
    code: str
    """The note's main language."""
    stretches: Sequence[tuple[int, str]] = ()
    """In a note that mixes languages, the offset at which each stretch begins, and its code."""


class Detector:
    def __init__(self, default: Language, *others: Language) -> None:
        self._default = default
        self._packs = [default, *(pack for pack in others if frequencies(pack.code))]
        self._codes = [pack.code for pack in self._packs]
        self._foreign = Foreign(default, self._codes)
        self._usual = [_PRIOR, *[0.0] * len(self._codes[1:])]
        self._shifts = range(_BITS, _BITS * (len(self._codes) + 1), _BITS)
        self._tally, self._of_word = memoized(self._chunk_tally), memoized(self._word_tally)

    def __call__(self, text: str) -> Detected:
        body, headings = parted(text)
        cased = str.lower if text.isupper() else str  # else its short words would be abbreviations
        priors = self._priors(cased(" ".join(headings))) if headings else self._usual
        found = self._among_packs(list(self._sentences(body, cased)), priors)
        other = self._foreign(text, cased(body), found.code)
        return Detected(other) if other else found

    def _priors(self, headings: str) -> list[float]:
        """Return each pack's prior. The headings only settle what the body leaves open."""
        evidence = self._evidence(sum(map(self._tally, headings.split())))
        totals = list(map(add, self._usual, evidence))
        if not (number := totals.index(max(totals))):
            return self._usual
        return [_HEADINGS_PRIOR * (each == number) for each in range(len(evidence))]

    def _among_packs(self, sentences: list[_Sentence], priors: list[float]) -> Detected:
        if not sentences:
            return Detected(self._codes[priors.index(max(priors))])
        path = _best_path(priors, [evidence for _, evidence, _ in sentences])
        if len(set(path)) == 1:
            return Detected(self._codes[path[0]])
        sizes, stretches = dict.fromkeys(self._codes, 0), list[tuple[int, str]]()
        for (start, _, size), number in zip(sentences, path, strict=True):
            sizes[code := self._codes[number]] += size
            if not stretches or stretches[-1][1] != code:
                stretches.append((start if stretches else 0, code))
        return Detected(max(sizes, key=sizes.__getitem__), stretches)

    def _sentences(self, text: str, cased: Callable[[str], str]) -> Iterator[_Sentence]:
        starts = [0, *(match.end() for match in _SENTENCE_BREAK.finditer(text))]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            if tally := sum(map(self._tally, cased(text[start:end]).split())):
                yield start, self._evidence(tally), tally & _FIELD

    def _evidence(self, tally: int) -> list[float]:
        return [(tally >> shift & _FIELD) / -_UNIT for shift in self._shifts]

    def _chunk_tally(self, chunk: str) -> int:
        """Return a chunk's word count and evidence against each pack, packed into one integer."""
        if packs_with(chunk):
            return self._word_tally(chunk)
        words = words_in(chunk)
        if not chunk.islower():  # it may have a marker that is too short for a word, as "VIH/sida"
            words += [w for w in LETTERS.findall(chunk) if w not in words and packs_with(w)]
        return sum(map(self._of_word, words))

    def _word_tally(self, word: str) -> int:
        if word.lower() in shared_words():
            return 0
        fields = [round(-each * _UNIT) for each in self._word_evidence(word)]
        return 1 + sum(map(lshift, fields, self._shifts))

    def _word_evidence(self, word: str) -> list[float]:
        """Return, for each pack, how much rarer the word is there than where it is commonest."""
        usual = max(_UNSEEN, self._default.grammar.frequency(word))
        others = [zipf(word.lower(), code, min(usual, UNLISTED)) for code in self._codes[1:]]
        best = max(each := [usual, *others])
        evidence = [-min(_MOST_A_WORD, max(0.0, best - frequency - _NOISE)) for frequency in each]
        if not (marked := packs_with(word)):
            return evidence
        return list(map(_marked, self._packs, repeat(marked), evidence))


def _marked(pack: Language, packs: Sequence[str], by_frequency: float) -> float:
    """Return the evidence for `pack` from a word that is a marker of `packs`."""
    if pack.code in packs:
        return 0.0
    # A note may well have words of the language that its own builds on.
    return by_frequency if any(base.code in packs for base in pack.bases) else -_MOST_A_WORD


def _best_path(priors: Sequence[float], evidence: Sequence[Sequence[float]]) -> list[int]:
    """Return the number of a language for each sentence, by Viterbi's algorithm."""
    totals = list(map(sum, zip(priors, *evidence, strict=True)))
    if max(totals) >= max(priors) + sum(map(max, evidence)) - _SWITCH:  # so no change would pay
        return [totals.index(max(totals))] * len(evidence)
    scores = list(map(add, priors, evidence[0]))
    origins = []
    for row in evidence[1:]:
        leader = scores.index(best := max(scores))
        origins.append([n if each >= best - _SWITCH else leader for n, each in enumerate(scores)])
        scores = [max(each, best - _SWITCH) + new for each, new in zip(scores, row, strict=True)]
    path = [scores.index(max(scores))]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return path[::-1]
