"""Correcting word and sentence boundaries with the KB's names and word frequencies."""

import re
from collections.abc import Sequence

from taxalink.core import zipf
from taxalink.core.tokens import Flags, Tokens, name_key
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.lexicon.binomials import binomials, is_binomial
from taxalink.lexicon.misspellings import misspelt
from taxalink.lexicon.word_index import Word, flags, word_test

_CHANGE_OF_CASE = re.compile(
    r"(?<=[a-zà-ú]{2})(?=[A-Z])|(?<=[A-Z]{3})(?=[a-z]{2})|(?<=[A-Z]{3})(?=[A-Z][a-z]{2})"
)
_RANK_WORDS = ("subsp", "ssp", "var")
_LONG_NAME = 7  # letters; a shorter one is inside other words by chance
_LONGEST_WORD = 60
_STOP_REACH = 4  # tokens that may show that a full stop is inside a name
_REACH = 3  # words of a name on each side of a line break


class Vocabulary:
    def __init__(self, kb: Store) -> None:
        self._kb, self._grammar, self._species = kb, kb.grammar, binomials(kb)
        self._inner_stop = kb.language.cues["inner_stop"]

    def flags(self, texts: Sequence[str]) -> Flags:
        return flags(self._kb, texts)

    def cuts(self, tokens: Tokens) -> dict[str, int]:
        words = {tokens.texts[at] for at in tokens.flags[_is_two_words]}
        return {word: self.cut(word) for word in words}

    def joins(self, first: str, second: str, wrapped: bool) -> bool:
        """Return whether a hyphen, before a line break if `wrapped`, cuts one word in two."""
        whole, pair = first + second, name_key(f"{first} {second}")
        if (first.islower() and second[:1].isupper()) or len(whole) > _LONGEST_WORD:
            return False
        named = self._is_name(whole)
        if not (named or wrapped) or self._kb.named(pair) or self._kb.continues(pair):
            return False
        two_words = self._is_word(first) and self._is_word(second)
        if named:
            return wrapped or (not two_words and len(whole) >= _LONG_NAME and second.islower())
        if self._is_name(first) or self._is_name(second):
            return self._grammar.frequency(whole) > 0
        return bool(self._grammar.frequency(whole) or not two_words or misspelt(self._kb, whole))

    def cut(self, word: str) -> int:
        """Return where to split a name from a word run into it ("creceKlebsiella"), or 0."""
        if not 4 < len(word) < _LONGEST_WORD or not word.isalpha():
            return 0
        cuts = [change.start() for change in _CHANGE_OF_CASE.finditer(word)]
        for small in (word for word in self._grammar.connectors if word[1:]):
            if len(word) - len(small) >= _LONG_NAME:
                cuts += [len(small)] * word.lower().startswith(small)
                cuts += [len(word) - len(small)] * word.lower().endswith(small)
        for cut in cuts:
            sides = word[:cut], word[cut:]
            if (
                sides[1].isupper()
                and not sides[1][1:]
                and self._grammar.frequency(sides[0]) > zipf.COMMON
            ):
                return cut if len(sides[0]) > 2 else 0  # "porE. coli"
            named = [len(side) > 2 and self._is_name(side) for side in sides]
            whole = all(
                name or self._grammar.frequency(side) > zipf.UNUSUAL
                for name, side in zip(named, sides, strict=True)
            )
            prefixed = not self._grammar.without_prefix(sides[0].lower()) or len(sides[0]) < 3
            apart = (
                not prefixed or sides[0].lower() in self._grammar.connectors
            )  # "antiVIH" is one word
            if any(named) and whole and apart and not self._kb.named(name_key(word)):
                return cut
        return 0

    def runs_on(self, tokens: Tokens, at: int) -> bool:
        """Return whether the stop or line break before this token is in a name, or after "de"."""
        keys, text = tokens.keys, tokens.texts[at]
        stop = at > 1 and keys[at - 1] == "."
        if self._species.is_epithet(keys[at]) and self._grammar.bare_frequency(text) < zipf.EPITHET:
            short = keys[at - 1 - stop]
            if short.isalpha() and self._species.abbreviated(short, keys[at]):
                return True
        if stop:
            if self._inner_stop.last.search(" ".join(keys[max(0, at - _STOP_REACH) : at + 1])):
                return True
            if keys[at - 2] in self._grammar.abbreviations:  # "PTE. DE 61 AÑOS"
                return text.isupper() and tokens.texts[at - 2].isupper()
            return keys[at - 2] in _RANK_WORDS and self._grammar.frequency(text) < zipf.COMMON
        if (keys[at - 1] in self._grammar.connectors and keys[at - 1][1:]) or keys[at] in (
            "sp",
            "spp",
        ):
            return True
        if len(text) < 3 and (
            text not in ("B", "C", "D") or keys[at + 1 : at + 2] in ([")"], ["."])
        ):
            return False  # it may number a list, or be an initial
        if text.istitle() and self._species.is_epithet(keys[at - 1]):
            return False  # a new line after a species: "K. pneumoniae⏎Carbapenemase: negative"
        before = [key for key in keys[max(0, at - _REACH - 1) : at] if key != "-"]
        after = [key for key in keys[at : at + _REACH + 1] if key != "-"]
        for start in range(len(before)):
            if self._kb.continues(" ".join(before[start:])):
                runs = (" ".join(before[start:] + after[:n]) for n in range(1, _REACH + 1))
                for name in (name for key in runs for name in self._kb.named(key)):
                    capital = text.isupper() or text in name.text
                    if is_binomial(name) or (name.in_lexicon and capital):
                        return True
        return False

    def _is_name(self, word: str) -> bool:
        """Return whether a word is a species' epithet, or a lexicon name that is not ordinary."""
        key = name_key(word)
        sure = (n.in_lexicon and not n.ordinary for n in self._kb.named(key))
        return any(sure) or self._species.is_epithet(key)

    def _is_word(self, word: str) -> bool:
        return self._grammar.frequency(word) > zipf.UNUSUAL or self._is_name(word)


vocabulary = per_kb(Vocabulary)


@word_test
def _is_two_words(kb: Store, word: Word) -> bool:
    return not word.frequency and bool(vocabulary(kb).cut(word.text))
