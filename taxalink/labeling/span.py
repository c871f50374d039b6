"""What a labeling function yields."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from taxalink.corpus import Code
from taxalink.kb import Name


@dataclass(frozen=True, slots=True)
class Span:
    """The tokens from `start` up to `stop`, with what they name if that is known."""

    start: int
    stop: int
    code: Code | None = None
    name: Name | None = None
    nested: bool = False
    """It is a mention of its own inside a longer one."""

    def __len__(self) -> int:
        return self.stop - self.start

    def through(self, other: "Span") -> Self:
        """Stretched, either way, to take in `other`."""
        return replace(self, start=min(self.start, other.start), stop=max(self.stop, other.stop))

    def coded(self, code: Code) -> Self:
        return replace(self, code=code)

    def narrower(self) -> Self:
        return self.coded(self.code.narrowed()) if self.code else self

    def inner(self) -> Self:
        return replace(self, nested=True)


def longest(spans: Iterable[Span]) -> list[Span]:
    """In text order, without overlaps: the longer span wins, then the earlier."""
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: (-len(span), span.start, str(span.code))):
        if taken.isdisjoint(range(span.start, span.stop)):
            taken.update(range(span.start, span.stop))
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)
