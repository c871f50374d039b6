"""A mention's features as hashes, which is how the context model knows them.

A feature's hash is the CRC-32 of its name in UTF-8, such as "left=descar". Stored models hold their
weights by those hashes, so a name must keep its meaning.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat
from zlib import crc32

NOWHERE = -1
"""The position of a feature that comes from no one word."""


class Features:
    def __init__(self) -> None:
        self.origins: dict[int, int] = {}
        """For each feature's hash, the position of the word that it comes from."""
        self.votes: list[int] = []
        """The hashes of the features that give the rules' votes."""

    def add(self, *names: str, at: int = NOWHERE) -> None:
        for name in names:
            self.origins[crc32(name.encode())] = at

    def add_votes(self, *names: str) -> None:
        hashes = [crc32(name.encode()) for name in names]
        self.origins.update(dict.fromkeys(hashes, NOWHERE))
        self.votes += hashes

    def add_each(self, prefix: str, words: Sequence[bytes], positions: Sequence[int]) -> None:
        """Add a feature for each position, named by the prefix and then the word that is there."""
        hashes = _continued(prefix, map(words.__getitem__, positions))
        self.origins.update(zip(hashes, positions, strict=True))

    def add_distant(self, prefix: str, words: Iterable[bytes]) -> None:
        """Add a feature for each of some words that are too far away to be shown as a cue."""
        self.origins.update(dict.fromkeys(_continued(prefix, words), NOWHERE))


def _continued(prefix: str, words: Iterable[bytes]) -> Iterable[int]:
    return map(crc32, words, repeat(crc32(prefix.encode())))
