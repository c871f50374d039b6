"""Glosses, which translate a note's words so that a related language's context rules apply."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from taxalink.core.phrase import expression

_LONGEST_WORD = 60  # characters


class Gloss:
    """A phrase, and the words that stand for it, in which `\\1` is its first group."""

    def __init__(self, phrase: str, words: str) -> None:
        self.pattern = re.compile(rf"\s{expression(phrase)}(?!\S)", re.MULTILINE)
        self.words = words
        self.pattern.sub(words, "")  # refuses a group that the pattern lacks


class Glosses:
    """Glosses that apply in order, each to the last one's output. `words` match single tokens."""

    def __init__(self, words: Sequence[Gloss], phrases: Sequence[Gloss]) -> None:
        self._words, self._phrases = words, phrases

    def __bool__(self) -> bool:
        return bool(self._words or self._phrases)

    def words(self, keys: Sequence[str]) -> Sequence[str]:
        """Return the words of these folded tokens after glossing."""
        return " ".join(self.read(keys)[0]).split() if self else keys

    def among(self, keys: frozenset[str]) -> frozenset[str]:
        """Return the gloss of each of these tokens, taken singly."""
        return frozenset(self._word(key) for key in keys) if self else keys

    def read(
        self, keys: Sequence[str], fixed: Container[int] = ()
    ) -> tuple[list[str], dict[int, int]]:
        """Return each token's gloss, and a map from each glossed phrase's start to its stop.

        A phrase's first token has its gloss and the others "". No phrase covers a `fixed` token.
        """
        glosses = [key and self._word(key) for key in keys]
        stops: dict[int, int] = {}
        text = _joined(glosses)
        for phrase in self._phrases:
            if not phrase.pattern.search(text):
                continue
            offsets = list(accumulate((len(g) + 1 if g else 0 for g in glosses), initial=0))
            for found in phrase.pattern.finditer(text):
                first = bisect_right(offsets, found.start()) - 1
                stop = bisect_left(offsets, found.end())
                if first >= stop or any(at in fixed for at in range(first, stop)):
                    continue
                # The match may begin or end inside an earlier gloss of several words.
                before = text[offsets[first] : found.start()]
                after = text[found.end() : offsets[stop]]
                put = " ".join(f"{before} {found.expand(phrase.words)} {after}".split())
                glosses[first:stop] = [put, *[""] * (stop - first - 1)]
                stops[first] = stops.get(stop - 1, stop)
            text = _joined(glosses)
        return glosses, stops

    @lru_cache(100_000)  # noqa: B019 (a language's glosses last as long as the process)
    def _word(self, key: str) -> str:
        spaced = f" {key}"
        for word in self._words if len(key) <= _LONGEST_WORD else ():
            if found := word.pattern.fullmatch(spaced):
                spaced = f" {found.expand(word.words)}"
        return spaced[1:]


def _joined(glosses: Iterable[str]) -> str:
    return "\n" + " ".join(filter(None, glosses)) + "\n"
