"""Telling whether a note is in a language that has no pack.

CLD2 knows many languages, but leaves a terse note undecided, or takes its Latin names for a
language. So it only proposes one, and the note's words must bear that out.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import compress, filterfalse

import pycld2

from taxalink.core import Language
from taxalink.core.word_lists import word_list
from taxalink.languages.markers import CUES, OWN_WORDS, PEOPLE, packs_with, shared_words
from taxalink.support.memo import memoized

WORD_LISTS = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil", "iw": "he"}
"""wordfreq's code for a language, where it is not CLD2's."""
NEAREST_LISTS = {"gl": "pt"}
"""wordfreq has no list for Galician, whose commonest words are mostly those of Portuguese."""
UNLISTED = 2.6
"""The frequency, on the Zipf scale, that is assumed of a word that a short list lacks."""

LETTERS = re.compile(r"[^\W\d_]+")
# Short words in capitals or beside a slash are abbreviations and units, and say nothing.
_WORD = re.compile(r"\b(?![A-Z]{1,4}\b|\w{1,4}/|(?<=/)\w{1,4}\b)[^\W\d_]{2,30}\b")

_SAMPLE, _MOST = 3000, 200  # the characters and the words in which a language is looked for
_SHORT = 40  # words
_NEIGHBOURS = ["pt", "it", "fr", "ro", "de"]  # a short note in these is easily taken for a pack's
_CUED = {cue: code for code, cues in CUES.items() for cue in cues}
_FIRST_WORDS = frozenset(cue.split()[0] for cue in _CUED)
# Not beside a number or as an abbreviation: "32 sem" counts weeks.
_CUE = re.compile(rf"\b(?<!\d )(?<![-/.])(?i:{'|'.join(_CUED)})\b(?! ?\d|/|(?<=\b...)\.)")
_OTHER_LETTER = re.compile("[ãõâêôäöåøæßðþ\u0100-\u013f\u0141-\u024f]")  # not in any pack
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]{3}")

_TELLING = 1.0  # a word ten times as common in one language is evidence for it
_FOREIGN, _NEITHER, _OF_THE_PACK = range(3)
_FEWEST_FOREIGN, _FOREIGN_SHARE = 2, 0.03
_NATIVE, _NATIVE_IF_GUESSED = 1.5, 1.0  # how many foreign words each pack word cancels
_CUE_WEIGHT = 0.4  # a cue's extra weight, so small that one pack word outweighs a lone cue
# A word of so few letters may be an abbreviation, unless it is this common in the language.
_ABBREVIATION, _FUNCTION_WORD = 4, 5.3
# For a language with no word list: minimum CLD2 score, and count and share of rare-word letters.
_TYPICAL, _FEWEST_RARE, _RARE_SHARE = 700, 20, 0.7


class Foreign:
    def __init__(self, default: Language, packs: Sequence[str]) -> None:
        self._default, self._packs = default, packs
        self._in_packs = memoized(self._greatest_frequency)
        self._sides = cache(lambda code, pack: memoized(partial(self._side, code, pack)))

    def __call__(self, text: str, body: str, pack: str) -> str | None:
        """Return the note's language if it has no pack. `pack` is the one that fits it best."""
        sample = " ".join(map(_own_words, body[:_SAMPLE].split(None, _MOST)[:_MOST]))
        words = sample.split()
        _, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=True)
        guess, typical = guesses[0][1].partition("-")[0], guesses[0][3]
        guessed = [guess] if guess not in self._packs and guess in detectable() else []
        cued, near = list[str](), list[str]()
        if len(words) <= _SHORT:
            cued = _cued(text[:_SAMPLE])
            near = [] if pack == self._default.code else _NEIGHBOURS
        if not (guessed or cued or near):
            return None
        leads = {
            code: lead
            for code in (*guessed, *cued, *near)
            if code not in self._packs
            and (lead := self._lead(words, code, pack, code in cued, code in guessed)) > 0
        }
        if leads:
            # CLD2 tells close languages apart better than a count of a few words does.
            return next(code for code in leads if 2 * leads[code] >= max(leads.values()))
        return guess if guessed and self._are_alien(words, typical) else None

    def _lead(self, words: list[str], code: str, pack: str, cued: bool, guessed: bool) -> float:
        """Return by how many words a language leads the pack, or 0 if it has too few words."""
        sides = list(map(self._sides(code, pack), words))
        foreign = sides.count(_FOREIGN)
        if not cued and (
            foreign < max(_FEWEST_FOREIGN, _FOREIGN_SHARE * len(words))
            or len(set(compress(words, map(_FOREIGN.__eq__, sides)))) < _FEWEST_FOREIGN
        ):
            return 0
        weight = _NATIVE_IF_GUESSED if guessed else _NATIVE
        if guessed and code in NEAREST_LISTS:  # the stand-in list lacks many shared words
            weight /= 10
        return max(foreign, cued) + _CUE_WEIGHT * cued - weight * sides.count(_OF_THE_PACK)

    def _side(self, code: str, pack: str, word: str) -> int:
        """Return whether a word is evidence for the language, for the pack, or for neither."""
        if word in OWN_WORDS.get(code, ()) or _OTHER_LETTER.search(word):
            return _FOREIGN
        there = zipf(word, NEAREST_LISTS.get(code) or WORD_LISTS.get(code, code))
        if zipf(word, pack) - there >= _TELLING or (packs_with(word) and there <= UNLISTED):
            return _OF_THE_PACK
        if there < (_FUNCTION_WORD if len(word) <= _ABBREVIATION else UNLISTED + _TELLING):
            return _NEITHER
        return _FOREIGN if there - self._in_packs(word) >= _TELLING else _NEITHER

    def _greatest_frequency(self, word: str) -> float:
        """Return a word's highest frequency in any pack, allowing for a missing accent."""
        bare = self._default.grammar.bare_frequency(word)
        return max(bare, *(zipf(word, code) for code in self._packs))

    def _are_alien(self, words: Sequence[str], typical: float) -> bool:
        """Return whether the words fit no pack. This serves for languages with no word list."""
        if any(map(packs_with, words)):
            return False
        rare = [word for word in words if self._in_packs(word) <= UNLISTED]
        letters = sum(map(len, rare))
        if letters < _RARE_SHARE * sum(map(len, words)):
            return False
        many = typical >= _TYPICAL and len(words) > 3 and letters >= _FEWEST_RARE
        return many or any(map(_OTHER_SCRIPT.search, rare))


@cache
def detectable() -> frozenset[str]:
    """Return the codes that CLD2 detects, except Latin, whose names occur in every language."""
    detected = set(pycld2.DETECTED_LANGUAGES)
    codes = (code.partition("-")[0] for name, code in pycld2.LANGUAGES if name in detected)
    return frozenset(code for code in codes if len(code) == 2) - {"xx", "un", "la"}


def words_in(chunk: str) -> list[str]:
    """Return the words in a chunk of text that contains no spaces."""
    plain = chunk.islower() and chunk.isalpha() and 1 < len(chunk) <= 30  # as most chunks are
    return [chunk] if plain else _WORD.findall(chunk)


def zipf(word: str, code: str, unlisted: float = UNLISTED) -> float:
    return frequencies(code).get(word, unlisted)


@cache
def frequencies(code: str) -> Mapping[str, float]:
    return word_list(code, short=True)


def _cued(text: str) -> list[str]:
    """Return the languages whose cues are in a text."""
    if _FIRST_WORDS.isdisjoint(LETTERS.findall(text.lower())):
        return []
    cues = (cue[0].lower() for cue in _CUE.finditer(text) if not _is_in_a_name(cue))
    return [_CUED[cue] for cue in cues if cue in _CUED]


def _is_in_a_name(cue: re.Match[str]) -> bool:
    """Return whether a cue is capitalised after a word, or after the label of a person's name."""
    line = cue.string[: cue.start()].rpartition("\n")[2]
    before = "".join(line.split()[-1:]).lower()
    return cue[0].istitle() and (before.isalpha() or before.rstrip(":.") in PEOPLE)


@memoized
def _own_words(chunk: str) -> str:
    return " ".join(filterfalse(shared_words().__contains__, map(str.lower, words_in(chunk))))
