"""A cache for functions that are called for every token.

`lru_cache` reorders a list on every call, which shows at that rate. This is a plain dict, which is
emptied when it is full.
"""

from collections.abc import Callable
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
