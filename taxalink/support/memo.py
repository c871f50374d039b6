"""Deciding once for each distinct word.

`lru_cache` reorders a list on every call, which shows when it is called for every token. These
are a plain dict and plain sets, which are emptied when they are full.
"""

from collections.abc import Callable, Iterable
from sys import getsizeof
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST = 65_000
_LARGEST_KEY = 1000  # bytes; a picture in base64 has no space, and never comes again


class _Memo(dict[K, V], Generic[K, V]):
    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST:
            self.clear()
        value = self._function(key)
        if type(value) is str and value == key:  # most words fold to themselves, and need no copy
            value = key
        if getsizeof(key) <= _LARGEST_KEY:
            self[key] = value
        return value


def memoized(function: Callable[[K], V]) -> Callable[[K], V]:
    return _Memo(function).__getitem__


class Sieve:
    """A test of words that takes all of a note's at once, and tries only the new ones."""

    def __init__(self, select: Callable[[set[str]], Iterable[str]]) -> None:
        """`select` gives those of some words that pass."""
        self._select = select
        self._known: tuple[set[str], set[str]] = set(), set()

    @classmethod
    def of(cls, test: Callable[[str], object]) -> "Sieve":
        return cls(lambda words: filter(test, words))

    def among(self, words: set[str]) -> set[str]:
        tried, passed = self._known
        if new := words - tried:
            passed.update(list(self._select(new)))
            tried |= new  # second, for the sake of other threads
            if len(tried) > _MOST:
                self._known = set(), set()
        return passed.intersection(words)

    def has_failed(self, word: str) -> bool:
        """Whether it is already known not to pass."""
        tried, passed = self._known
        return word in tried and word not in passed

    def __call__(self, word: str) -> bool:
        tried, passed = self._known
        return word in passed if word in tried else bool(self.among({word}))
