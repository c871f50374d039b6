"""Tokens that keep their offsets, and the folded keys by which names are compared."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# Superscript digits pass for letters in `\w`, but they are footnote marks and exponents.
_LETTER = r"[^\W\d_²³¹\u2070-\u2089]"
_ACCENT = r"[\u0300-\u036f]"
_JOINER = r"(?:\u00ad(?:\r?\n)?|[\u200c\u200d\u2060])"  # invisible inside a word
_INVISIBLE = r"\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
# Letters and digits part, so that "VHS1", "VHS-1" and "VHS 1" are the same name.
_WORD = rf"{_LETTER}(?:{_LETTER}|{_ACCENT}|{_JOINER}(?={_LETTER}))*|\d+"
_TOKEN = re.compile(rf"{_WORD}|[^\s{_INVISIBLE}]")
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


def tokenize(text: str) -> list[Token]:
    return [Token(*match.span(), *_forms(match[0])) for match in _TOKEN.finditer(text)]


def name_key(name: str) -> str:
    """The folded words of a name, without its punctuation: 'Cándida  sp.' gives 'candida sp'."""
    if name.isascii():  # nearly all of NCBI's millions
        return " ".join(_ASCII_WORDS.findall(name.lower()))
    return " ".join(_forms(word)[1] for word in _WORDS.findall(name))


def sentences(text: str, tokens: list[Token]) -> list[range]:
    """The token positions of each sentence."""
    starts = [i for i in range(len(tokens)) if i == 0 or _starts_sentence(text, tokens, i)]
    return [range(a, b) for a, b in zip(starts, [*starts[1:], len(tokens)], strict=False)]


def _starts_sentence(text: str, tokens: list[Token], i: int) -> bool:
    previous, token = tokens[i - 1], tokens[i]
    gap = text[previous.end : token.start]
    line_breaks = gap.count("\n") or gap.count("\r")
    if token.text[0].islower():  # a wrapped line, or the rest of "E. coli"
        return line_breaks > 1
    if line_breaks:
        return True
    # "E. Coli" is one name, but in "hepatitis B. Se" the letter ends a sentence. Joining two
    # sentences costs less than cutting a name.
    initial = i > 1 and len(tokens[i - 2].text) == 1 and tokens[i - 2].text.isupper()
    return previous.text in ".?!" and bool(gap) and not initial


@lru_cache(maxsize=65536)
def _forms(raw: str) -> tuple[str, str]:
    text = unicodedata.normalize("NFC", _JOINERS.sub("", raw))
    key = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).lower()
    return text, _DASHES.sub("-", key).replace(" ", "") or text
