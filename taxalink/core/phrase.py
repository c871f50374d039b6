"""Patterns over a note's folded tokens."""

import re
import unicodedata
from functools import lru_cache

from taxalink.core.tokens import MIDDLE_DOT
from taxalink.support.threads import cached_property

_SYNTAX_OR_LETTERS = re.compile(r"(\\.|\(\?P)|[^\W\d]+")
_CLASS_OR_SPACE = re.compile(r"(\\.|\[(?:\\.|[^]])*\])| ")


class Phrase:
    """Alternative regular expressions over tokens, with a space between one token and the next.

    Case and accents do not count, and a space also matches a hyphen. A match covers whole tokens
    and stays in one sentence.
    """

    def __init__(self, *alternatives: str) -> None:
        self.pattern = expression(*alternatives)
        self.here = re.compile(rf"{self.pattern}(?!\S)")

    def fills(self, key: str) -> bool:
        """Whether it matches the whole of a folded word."""
        return bool(self.here.fullmatch(key))

    @cached_property
    def anywhere(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\S){self.pattern}(?!\S)")

    @cached_property
    def last(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\S){self.pattern}\Z")


def expression(*alternatives: str) -> str:
    """A phrase's regular expression, for folded tokens with spaces between."""
    written = re.sub(MIDDLE_DOT, "", "|".join(alternatives))
    folded = _SYNTAX_OR_LETTERS.sub(lambda m: m[1] or _fold(m[0]), written)
    return _CLASS_OR_SPACE.sub(lambda m: m[1] or "(?: -)? ", f"(?:{folded})")


def as_phrase(phrase: Phrase | str) -> Phrase:
    return phrase if isinstance(phrase, Phrase) else _compiled(phrase)


_compiled = lru_cache(1000)(Phrase)


def _fold(letters: str) -> str:
    return "".join(
        c for c in unicodedata.normalize("NFKD", letters.casefold()) if c.isalnum() or c == "_"
    )
