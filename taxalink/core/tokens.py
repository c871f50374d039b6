"""Tokens that keep their offsets, and the folded keys by which names are compared."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence, Set
from itertools import accumulate, compress, count
from typing import NamedTuple, Protocol

from taxalink.support.memo import memoized
from taxalink.support.threads import cached_property

# Superscript digits pass for letters in `\w`, but they are footnote marks and exponents.
_LETTER = r"[^\W\d_²³¹\u2070-\u2089]"
_ACCENT = r"[\u0300-\u036f]"
_JOINER = r"(?:\u00ad(?:\r?\n)?|[\u200c\u200d\u2060]+)"  # invisible inside a word
MIDDLE_DOT = r"(?<=[lL])[·•\u2027\u2219](?=[lL])"  # in Catalan's "l·l", which keys write "ll"
_INVISIBLE = r"\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
# Letters and digits are separate tokens, so that "VHS1", "VHS-1" and "VHS 1" are the same name.
_WORD = rf"{_LETTER}++(?:(?:{_ACCENT}|{_JOINER}(?={_LETTER})|{MIDDLE_DOT}){_LETTER}*+)*+|\d+"
TOKEN = re.compile(rf"({_WORD}|[^\s{_INVISIBLE}])")
_WORDS = re.compile(_WORD)
_ASCII_WORDS = re.compile(r"[a-z]+|[0-9]+")
_JOINERS = re.compile(_JOINER)
_DIACRITICS = re.compile(f"{_ACCENT}|{MIDDLE_DOT}")
_APOSTROPHES = frozenset("\u2019\u00b4`")
_DASHES = re.compile("[\u2010-\u2013\u2212]")
_HYPHENATED = re.compile(
    rf"[-\u2010\u2011](?<={_LETTER}{{2}}.)(?:(?P<wrap>[ \t]*\r?\n|\r)[ \t]*| ?)(?P<second>{_WORD})"
)
_LAST_WORD = re.compile(rf"(?:{_LETTER}|{_ACCENT})+$")
_STOPS = {".", "?", "!"}
_LONGEST_HALF = 40
_WRAPPED_WIDTHS = range(40, 135)  # in characters
_RAGGED = 12  # how far short of the width a wrapped line may end
_FORM = re.compile(
    r"\S(?:  |\t|\.{3}|\|)|^\W*(?:\w+ ?){1,3}:|^\W"
)  # columns, a heading or a bullet


Flags = Mapping[object, list[int]]


class Vocabulary(Protocol):
    """Corrects the word and sentence boundaries that spaces and line breaks suggest."""

    def flags(self, texts: Sequence[str]) -> Flags:
        """Return the positions of the tokens that pass each test of single words."""

    def cuts(self, tokens: "Tokens") -> Mapping[str, int]:
        """Return the tokens that are two words, each with the offset at which to split it."""

    def joins(self, first: str, second: str, wrapped: bool) -> bool:
        """Return whether two hyphenated tokens are one word. `wrapped` means a line break too."""

    def runs_on(self, tokens: "Tokens", at: int) -> bool:
        """Return whether a sentence goes on past the full stop or line break before this token."""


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
    """A text's tokens, stored as parallel lists, which are much quicker to build than objects."""

    def __init__(self, text: str, vocabulary: Vocabulary | None = None) -> None:
        self._text, self._vocabulary = text, vocabulary
        if vocabulary:
            text = _HYPHENATED.sub(lambda match: _joined(match, vocabulary), text)
        parts = TOKEN.split(text)  # a gap, a token, a gap and so on
        is_plain = unicodedata.is_normalized("NFC", text) and not _JOINERS.search(text)
        for may_cut in (True, False):
            self.texts = parts[1::2] if is_plain else list(map(_text, parts[1::2]))
            self.flags: Flags = vocabulary.flags(self.texts) if vocabulary else {}
            if not (vocabulary and may_cut and (cuts := vocabulary.cuts(self))):
                break
            parts = _cut(parts, cuts)
        edges = list(accumulate(map(len, parts)))
        self.starts, self.ends = edges[:-1:2], edges[1::2]
        self.keys = list(map(token_key, self.texts))
        self._gaps = parts[:-1:2]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.texts)

    @cached_property
    def stops(self) -> list[int]:
        """The positions of the marks that may end a sentence."""
        return among(self.texts, _STOPS)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, i: int) -> Token:  # type: ignore[override]
        return Token(self.starts[i], self.ends[i], self.texts[i], self.keys[i])

    def touching(self, start: int, end: int) -> range:
        """Return the positions of the tokens that touch these characters."""
        first = bisect_right(self.ends, start)
        return range(first, max(first, bisect_left(self.starts, end)))

    def is_elided(self, at: int) -> bool:
        """Return whether an apostrophe joins this token to the next word: the d of "d'orina"."""
        mark, word = [*self.keys[at + 1 : at + 3], "", ""][:2]
        joined = mark == "'" and word.isalpha() and self.starts[at + 2] == self.ends[at] + 1
        return joined and word != "s"

    def sentences(self) -> list[range]:
        """Return the token positions of each sentence."""
        gaps = self._gaps
        after_stops = (at + 1 for at in self.stops if at + 1 < len(gaps))
        breaks = sorted({*after_stops, *among(gaps, set(gaps) - {"", " "})} - {0})
        starts = [0, *filter(self._starts_sentence, breaks)] if self.keys else []
        return [range(a, b) for a, b in zip(starts, [*starts[1:], len(self)], strict=False)]

    def _starts_sentence(self, i: int) -> bool:
        texts, gap = self.texts, self._gaps[i]
        line_breaks = gap.count("\n") or gap.count("\r")
        if texts[i][0].islower():  # a wrapped line, or the rest of "E. coli"
            return line_breaks > 1
        if line_breaks > 1:
            return True
        # "E. Coli" is one name, but in "hepatitis B. Se" the letter ends a sentence. Joining two
        # sentences costs less than cutting a name.
        initial = i > 1 and len(texts[i - 2]) == 1 and texts[i - 2].isupper()
        ends = texts[i - 1] in ".?!" and bool(gap)
        if line_breaks:
            breaks = ends or texts[i - 1] == ":" or self.starts[i] not in self.wraps
        else:
            breaks = ends and not initial
        return breaks and not (self._vocabulary and self._vocabulary.runs_on(self, i))

    @cached_property
    def wraps(self) -> set[int]:
        """The offsets of the lines that continue a hard-wrapped line of prose."""
        lines = self._text.splitlines(keepends=True)
        lengths = [len(line.rstrip()) for line in lines]
        width = max(lengths)
        if width not in _WRAPPED_WIDTHS or sum(n > width - _RAGGED for n in lengths) < 3:
            return set()
        pairs = zip(accumulate(map(len, lines)), lengths, lines, lines[1:], strict=False)
        return {
            start
            for start, length, above, line in pairs
            if not _FORM.search(line) and length + len(line.split()[0]) >= width
            if "  " not in above.strip() and "\t" not in above
        }


def among(words: Sequence[str], wanted: Set[str]) -> list[int]:
    """Return the positions of the words that are wanted."""
    return list(compress(count(), map(wanted.__contains__, words))) if wanted else []


def _joined(hyphen: re.Match[str], vocabulary: Vocabulary) -> str:
    """Replace a hyphen inside one word by word joiners of the same length, to keep offsets."""
    first = _LAST_WORD.search(hyphen.string, max(0, hyphen.start() - _LONGEST_HALF), hyphen.start())
    second = hyphen["second"]
    if first and second[0].isalpha() and vocabulary.joins(first[0], second, bool(hyphen["wrap"])):
        return second.rjust(len(hyphen[0]), "\u2060")
    return hyphen[0]


def _cut(parts: list[str], cuts: Mapping[str, int]) -> list[str]:
    pieces = parts[:1]
    for token, gap in zip(parts[1::2], parts[2::2], strict=True):
        at = cuts.get(token)
        pieces += (token[:at], "", token[at:], gap) if at else (token, gap)
    return pieces


def name_key(name: str) -> str:
    """Return a name's folded words, without punctuation: 'Cándida  sp.' gives 'candida sp'."""
    if name.isascii():  # nearly all of NCBI's millions
        return " ".join(_ASCII_WORDS.findall(name.lower()))
    return " ".join(token_key(_text(word)) for word in _WORDS.findall(name))


def _text(raw: str) -> str:
    return raw if raw.isascii() else unicodedata.normalize("NFC", _JOINERS.sub("", raw))


@memoized
def token_key(text: str) -> str:
    """Return a token in lower case and without accents."""
    if text.isascii() and text.isalnum():
        return text.lower()
    if text in _APOSTROPHES:
        return "'"
    key = _DIACRITICS.sub("", unicodedata.normalize("NFKD", text.casefold())).lower()
    return _DASHES.sub("-", key).replace(" ", "") or text
