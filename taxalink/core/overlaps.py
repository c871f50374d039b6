"""Choosing among spans that overlap."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import TypeVar

from taxalink.core.document import Mention
from taxalink.core.tokens import Tokens

T = TypeVar("T")

Extent = Callable[[T], range]
_TOKENS: Extent[object] = attrgetter("tokens")


def without_overlaps(items: Iterable[T], extent: Extent[T] = _TOKENS) -> list[T]:
    """Return, in text order, each item that overlaps none that was kept before it."""
    taken: set[int] = set()
    kept: list[tuple[int, int, T]] = []
    for item in items:
        if taken.isdisjoint(covered := extent(item)):
            taken.update(covered)
            kept.append((covered.start, len(kept), item))
    return [item for _, _, item in sorted(kept)]


def longest(items: Iterable[T], extent: Extent[T] = _TOKENS) -> list[T]:
    """Return the items in text order without overlaps: the longer wins, then the earlier."""
    if len(items := list(items)) < 2:
        return items
    items.sort(key=lambda item: (-len(covered := extent(item)), covered.start))
    return without_overlaps(items, extent)


def clusters(items: Iterable[T], extent: Extent[T] = _TOKENS) -> Iterator[list[T]]:
    """Yield the groups of overlapping items. The items must be sorted by start."""
    group: list[T] = []
    reach = 0
    for item in items:
        if group and extent(item).start >= reach:
            yield group
            group = []
        group.append(item)
        reach = max(reach, extent(item).stop)
    if group:
        yield group


def outermost(tokens: Tokens, mentions: Iterable[Mention]) -> list[tuple[range, Mention]]:
    """Return the mentions that BIO tags can express, each with the tokens that it touches."""
    covering = {tokens.touching(mention.start, mention.end): mention for mention in mentions}
    return longest((pair for pair in covering.items() if pair[0]), itemgetter(0))
