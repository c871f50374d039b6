"""Telling which language a note is in, and which of its sentences are in another.

CLD2 knows many languages, but leaves a terse note undecided, or takes its Latin names for a
language. So word frequencies decide among the packs, and must bear out any other guess.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from operator import lshift
from typing import NamedTuple

import pycld2

from taxalink.core import Language
from taxalink.core.word_lists import word_list
from taxalink.memo import memoized

# wordfreq has no list for Galician, whose commonest words are mostly those of Portuguese.
WORD_LISTS = {"gl": "pt"}
# A short note in one of these is easily taken for a pack's.
_NEIGHBOURS = ("pt", "it", "fr", "ro", "de")

# It begins with a set of characters, which `re` finds far sooner than a look-behind.
_SENTENCE_BREAK = re.compile(
    r"[\r\n.!?:](?:(?<=[\r\n])[\r\n]*|(?<=[^\W\d_]{2}.)(?![\r\n])\s+(?=[^\sa-z]))"
)
# Short words in capitals or beside a slash are abbreviations and units, and say nothing.
_WORD = re.compile(r"\b(?![A-Z]{1,4}\b|\w{1,4}/|(?<=/)\w{1,4}\b)[^\W\d_]{2,30}\b")
_SAMPLE = 3000  # characters in which another language is looked for
_SHORT = 40  # words

# Evidence is on the Zipf scale: 1 is a word that is ten times as common in one language.
_UNLISTED, _UNSEEN = 2.6, 1.5  # a word that a short list lacks, and one that a whole list does
_NOISE, _MOST_A_WORD = 0.4, 2.5
_BITS, _UNIT = 64, 2**30  # of each field of a tally; what stands for an evidence of 1
_PRIOR = 1.6  # for the default language
_SWITCH = 1.7  # against a change of language between sentences
# A guess of CLD2 stands if so many words, and such a share, are commoner there by so much.
_FEWEST_FOREIGN, _FOREIGN_SHARE, _FOREIGN_WORD = 2, 0.03, 1.0
# Or, as it may have no list, if the note is typical of it, with most letters in rare words.
_TYPICAL, _FEWEST_RARE, _RARE_SHARE = 700, 20, 0.7


class Detected(NamedTuple):
    code: str
    """The note's main language."""
    stretches: Sequence[tuple[int, str]] = ()
    """In a note that mixes languages, the offset at which each stretch begins, and its code."""


class Detector:
    def __init__(self, default: Language, others: Sequence[str]) -> None:
        """`others` are the codes of the other packs."""
        self._default = default
        self._codes = [default.code, *filter(_frequencies, others)]
        self._shifts = range(0, _BITS * (len(self._codes) + 1), _BITS)
        self._tally, self._of_word = memoized(self._chunk_tally), memoized(self._word_tally)

    def __call__(self, text: str) -> Detected:
        found = self._among_packs(text)
        sample = " ".join(filter(None, map(_in_lower_case, _chunks(text[:_SAMPLE]))))
        other = self._guessed(sample, found.code) or self._neighbour(sample, found.code)
        return Detected(other) if other else found

    def _among_packs(self, text: str) -> Detected:
        if not (sentences := list(self._sentences(text))):
            return Detected(self._default.code)
        path = _best_path([evidence for _, evidence, _ in sentences])
        sizes, stretches = dict.fromkeys(self._codes, 0), list[tuple[int, str]]()
        for (start, _, size), number in zip(sentences, path, strict=True):
            sizes[code := self._codes[number]] += size
            if not stretches or stretches[-1][1] != code:
                stretches.append((start if stretches else 0, code))
        return Detected(max(sizes, key=sizes.__getitem__), stretches if stretches[1:] else ())

    def _guessed(self, sample: str, pack: str) -> str | None:
        """CLD2's guess, if it is no pack's language and the words bear it out."""
        _, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=True)
        _, guess, _, typical = guesses[0]
        code: str = guess.partition("-")[0]
        if code in self._codes or code not in detectable():
            return None
        words, listed = sample.split(), WORD_LISTS.get(code, code)
        foreign = [w for w in words if _zipf(w, listed) - _zipf(w, pack) >= _FOREIGN_WORD]
        if len(set(foreign)) >= _FEWEST_FOREIGN and len(foreign) >= _FOREIGN_SHARE * len(words):
            return code
        rare = sum(len(word) for word in words if word not in _frequencies(pack))
        alien = len(words) > 3 and rare >= max(_FEWEST_RARE, _RARE_SHARE * sum(map(len, words)))
        return code if typical >= _TYPICAL and alien else None

    def _neighbour(self, sample: str, pack: str) -> str | None:
        """For a short note that is not in the default language, one that fits it better."""
        if pack == self._default.code or len(words := sample.split()) > _SHORT:
            return None
        gains = {
            code: sum(_clipped(_zipf(word, code) - _zipf(word, pack)) for word in words)
            for code in _NEIGHBOURS
            if code not in self._codes
        }
        return next(
            (code for code, gain in gains.items() if gain == max(*gains.values(), _PRIOR)), None
        )

    def _sentences(self, text: str) -> Iterator[tuple[int, list[float], int]]:
        """Each one's offset, its evidence for each pack, and its count of words."""
        starts = [0, *(match.end() for match in _SENTENCE_BREAK.finditer(text))]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            if tally := sum(map(self._tally, _chunks(text[start:end]))):
                size, *against = [tally >> shift & 2**_BITS - 1 for shift in self._shifts]
                yield start, [-each / _UNIT for each in against], size

    def _chunk_tally(self, chunk: str) -> int:
        """Its count of words and its evidence against each pack, packed for a single sum."""
        return sum(map(self._of_word, _WORD.findall(chunk)))

    def _word_tally(self, word: str) -> int:
        fields = [1, *[round(-each * _UNIT) for each in self._word_evidence(word)]]
        return sum(map(lshift, fields, self._shifts))

    def _word_evidence(self, word: str) -> list[float]:
        """For each pack, how much rarer the word is there than where it is commonest."""
        usual = max(_UNSEEN, self._default.grammar.frequency(word))
        others = [_zipf(word.lower(), code, min(usual, _UNLISTED)) for code in self._codes[1:]]
        best = max(each := [usual, *others])
        return [_clipped(frequency - best) if frequency < best else 0.0 for frequency in each]


@cache
def detectable() -> frozenset[str]:
    """The languages' codes. Latin is left out, as its names are in notes of every language."""
    detected = set(pycld2.DETECTED_LANGUAGES)
    codes = (code.partition("-")[0] for name, code in pycld2.LANGUAGES if name in detected)
    return frozenset(code for code in codes if len(code) == 2) - {"xx", "un", "la"}


def _chunks(text: str) -> list[str]:
    return (text.lower() if text.isupper() else text).split()


@memoized
def _in_lower_case(chunk: str) -> str:
    return " ".join(map(str.lower, _WORD.findall(chunk)))


def _clipped(difference: float) -> float:
    size = min(_MOST_A_WORD, max(0.0, abs(difference) - _NOISE))
    return size if difference > 0 else -size


def _best_path(evidence: Sequence[Sequence[float]]) -> list[int]:
    """A language for each sentence, by Viterbi's algorithm. The first is the default."""
    scores = [each + _PRIOR * (not number) for number, each in enumerate(evidence[0])]
    origins = []
    for row in evidence[1:]:
        leader = scores.index(best := max(scores))
        origins.append([n if each >= best - _SWITCH else leader for n, each in enumerate(scores)])
        scores = [max(each, best - _SWITCH) + new for each, new in zip(scores, row, strict=True)]
    path = [scores.index(max(scores))]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return path[::-1]


def _zipf(word: str, code: str, unlisted: float = _UNLISTED) -> float:
    return _frequencies(code).get(word, unlisted)


@cache
def _frequencies(code: str) -> Mapping[str, float]:
    return word_list(code, short=True)
