"""Tokens that keep their offsets, and the folded keys by which names are compared."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

# Superscript digits pass for letters in `\w`, but they are footnote marks and exponents.
_LETTER = r"[^\W\d_²³¹\u2070-\u2089]"
_ACCENT = r"[\u0300-\u036f]"
_JOINER = r"(?:\u00ad(?:\r?\n)?|[\u200c\u200d\u2060])"  # invisible inside a word
_INVISIBLE = r"\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
# Letters and digits part, so that "VHS1", "VHS-1" and "VHS 1" are the same name.
_WORD = rf"{_LETTER}++(?:(?:{_ACCENT}|{_JOINER}(?={_LETTER})){_LETTER}*+)*+|\d+"
_TOKEN = re.compile(rf"({_WORD}|[^\s{_INVISIBLE}])")
_WORDS = re.compile(_WORD)
_ASCII_WORDS = re.compile(r"[a-z]+|[0-9]+")
_JOINERS = re.compile(_JOINER)
_ACCENTS = re.compile(_ACCENT)
_DASHES = re.compile("[\u2010-\u2013\u2212]")


class Token(NamedTuple):
    """A run of letters, a run of digits, or one other character."""

    start: int
    end: int
    text: str
    """In NFC, without soft hyphens."""
    key: str
    """Folded: in lower case, without accents."""

    @property
    def is_word(self) -> bool:
        return self.text[0].isalnum()


class Tokens(Sequence[Token]):
    """A text's tokens. They are held as columns, which are many times quicker to make."""

    def __init__(self, text: str) -> None:
        parts = _TOKEN.split(text)  # a gap, a token, a gap and so on
        edges = list(accumulate(map(len, parts)))
        self.starts, self.ends = edges[:-1:2], edges[1::2]
        self.texts = list(map(_text, parts[1::2]))
        self.keys = list(map(_key, self.texts))
        self._gaps = parts[:-1:2]

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, i: int) -> Token:  # type: ignore[override]
        return Token(self.starts[i], self.ends[i], self.texts[i], self.keys[i])

    def sentences(self) -> list[range]:
        """The token positions of each sentence."""
        pairs = enumerate(zip(self.texts, self._gaps[1:], strict=False), 1)
        breaks = [i for i, (before, gap) in pairs if before in ".?!" or gap not in " "]
        starts = [0, *filter(self._starts_sentence, breaks)] if self.keys else []
        return [range(a, b) for a, b in zip(starts, [*starts[1:], len(self)], strict=False)]

    def _starts_sentence(self, i: int) -> bool:
        texts, gap = self.texts, self._gaps[i]
        line_breaks = gap.count("\n") or gap.count("\r")
        if texts[i][0].islower():  # a wrapped line, or the rest of "E. coli"
            return line_breaks > 1
        if line_breaks:
            return True
        # "E. Coli" is one name, but in "hepatitis B. Se" the letter ends a sentence. Joining two
        # sentences costs less than cutting a name.
        initial = i > 1 and len(texts[i - 2]) == 1 and texts[i - 2].isupper()
        return texts[i - 1] in ".?!" and bool(gap) and not initial


def name_key(name: str) -> str:
    """The folded words of a name, without its punctuation: 'Cándida  sp.' gives 'candida sp'."""
    if name.isascii():  # nearly all of NCBI's millions
        return " ".join(_ASCII_WORDS.findall(name.lower()))
    return " ".join(_key(_text(word)) for word in _WORDS.findall(name))


@lru_cache(maxsize=200_000)
def _text(raw: str) -> str:
    return unicodedata.normalize("NFC", _JOINERS.sub("", raw))


@lru_cache(maxsize=200_000)
def _key(text: str) -> str:
    key = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).lower()
    return _DASHES.sub("-", key).replace(" ", "") or text
