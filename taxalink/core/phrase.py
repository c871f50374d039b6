"""Patterns over a note's folded tokens."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import accumulate

from taxalink.core.tokens import MIDDLE_DOT
from taxalink.core.triggers import triggers_of
from taxalink.support.memo import memoized
from taxalink.support.threads import cached_property

_SYNTAX_OR_LETTERS = re.compile(r"(\\.|\(\?P)|[^\W\d]+")
_CLASS_OR_SPACE = re.compile(r"(\\.|\[(?:\\.|[^]])*\])| ")


class Phrase:
    """Alternative regular expressions over tokens, with a space between one token and the next.

    Case and accents do not count, and a space also matches a hyphen. A match covers whole tokens
    and stays in one sentence.

    Args:
        alternatives: The regular expressions, of which any one may match.
        checked: Whether to compile them at once, so that a wrong one raises `re.error` here.
            Otherwise they are compiled when they are first used.
    """

    def __init__(self, *alternatives: str, checked: bool = True) -> None:
        self._written = "|".join(alternatives)
        if checked:
            _ = self.here

    @cached_property
    def pattern(self) -> str:
        return expression(self._written)

    @cached_property
    def here(self) -> re.Pattern[str]:
        return re.compile(rf"{self.pattern}(?!\S)")

    @cached_property
    def anywhere(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\S){self.pattern}(?!\S)")

    @cached_property
    def last(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\S){self.pattern}\Z")

    @cached_property
    def spaced(self) -> re.Pattern[str]:
        """The phrase with the white space before it, which is quicker to find than `anywhere`."""
        return re.compile(rf"\s{self.pattern}(?!\S)", re.MULTILINE)

    @cached_property
    def triggers(self) -> tuple[frozenset[str], tuple[str, ...]]:
        """The whole tokens and the parts of tokens of which every match has at least one."""
        found = triggers_of(_folded(self._written))
        whole = {each for each in found if each.startswith(" ") and each.endswith(" ")}
        return frozenset(map(str.strip, whole)), tuple(found - whole)

    def may_be_in(self, words: Set[str]) -> bool:
        """Return False only if the phrase cannot match a text that has just these folded tokens."""
        whole, parts = self.triggers
        if not whole.isdisjoint(words):
            return True
        return bool(parts) and any(map(f" {' '.join(words)} ".__contains__, parts))

    def fills(self, words: str) -> bool:
        """Return whether the phrase matches the whole of these folded words."""
        return bool(self.here.fullmatch(words))

    def begins(self, words: str) -> bool:
        """Return whether these folded words begin with the phrase."""
        return bool(self.spaced.match(f" {words}"))

    def ends(self, words: str) -> bool:
        """Return whether these folded words end with the phrase."""
        return any(end > len(words) for _, end in self.spans(f" {words}"))

    def spans(self, text: str, start: int = 1, end: int = sys.maxsize) -> list[tuple[int, int]]:
        """Return the offsets of each match in folded tokens that have white space before each."""
        if not (first := self.spaced.search(text, start - 1, end)):  # as in most calls
            return []
        rest = self.spaced.finditer(text, first.end(), end)
        return [(found.start() + 1, found.end()) for found in (first, *rest)]


class PhraseIndex:
    """Many phrases, indexed by their triggers, so that only a few are compiled and searched for."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._by_trigger: dict[str, list[Phrase]] = {}
        for phrase in phrases:
            whole, parts = phrase.triggers
            for trigger in (*(f" {word} " for word in whole), *parts):
                self._by_trigger.setdefault(trigger, []).append(phrase)
        self._inner = [trigger for trigger in self._by_trigger if trigger == trigger.strip()]
        self._longest = max(map(len, self._by_trigger), default=0)
        self._triggered_by = memoized(self._find_triggered)

    def possible_in(self, words: Iterable[str]) -> set[Phrase]:
        """Return the phrases that may match a text of these folded tokens."""
        return set[Phrase]().union(*filter(None, map(self._triggered_by, words)))

    def _find_triggered(self, word: str) -> tuple[Phrase, ...]:
        spaced = f" {word} "
        starts = accumulate(spaced[: self._longest])
        ends = [spaced[-length:] for length in range(2, min(len(spaced), self._longest + 1))]
        found = self._by_trigger.keys() & (*starts, *ends)
        found.update(filter(spaced.__contains__, self._inner))
        return tuple({phrase for trigger in found for phrase in self._by_trigger[trigger]})


def expression(*alternatives: str) -> str:
    """Return a phrase's regular expression, for folded tokens with spaces between."""
    folded = _folded("|".join(alternatives))
    return _CLASS_OR_SPACE.sub(lambda m: m[1] or "(?: -)? ", f"(?:{folded})")


def as_phrase(phrase: Phrase | str) -> Phrase:
    return phrase if isinstance(phrase, Phrase) else _compiled(phrase)


_compiled = lru_cache(1000)(Phrase)


def _folded(pattern: str) -> str:
    return _SYNTAX_OR_LETTERS.sub(lambda m: m[1] or _fold(m[0]), re.sub(MIDDLE_DOT, "", pattern))


def _fold(letters: str) -> str:
    if letters.isascii():
        return letters.lower()
    return "".join(
        c for c in unicodedata.normalize("NFKD", letters.casefold()) if c.isalnum() or c == "_"
    )
