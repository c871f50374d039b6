"""What a labeling function yields."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from taxalink.corpus import Code, Label
from taxalink.kb import Name
from taxalink.labeling.errors import UsageError


@dataclass(frozen=True, slots=True)
class Span:
    """The tokens from `start` up to `stop`, with what they name if that is known."""

    start: int
    stop: int
    code: Code | None = None
    name: Name | None = field(default=None, repr=False)
    """The KB's name that was found here, or that this span was stretched from."""
    nested: bool = False
    """It is a mention of its own inside a longer one."""
    vetoes: bool = False
    label: Label | None = None
    """By default, its function's."""

    def __len__(self) -> int:
        return self.stop - self.start

    def __bool__(self) -> bool:
        return True

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.stop and other.start < self.stop

    def through(self, other: "Span") -> Self:
        """Stretched, either way, to take in `other`."""
        return replace(self, start=min(self.start, other.start), stop=max(self.stop, other.stop))

    def coded(self, code: Code | int | str | None) -> Self:
        """With a code, such as `kb["Felis catus"]`, 9685 or "1280|H"."""
        if isinstance(code, Code | None):
            return replace(self, code=code)
        if not Code.is_valid(str(code)):
            raise UsageError('gave coded() something that is no code. For a name, use kb["name"].')
        return replace(self, code=Code.parse(str(code)))

    def narrower(self) -> Self:
        """With the `|H` of its code."""
        return self.coded(self.code.narrowed()) if self.code else self

    def inner(self) -> Self:
        """As a mention of its own inside a longer one."""
        return replace(self, nested=True)

    def veto(self) -> Self:
        """As a veto: no mention with the function's label may touch it."""
        return replace(self, vetoes=True)


def longest(spans: Iterable[Span]) -> list[Span]:
    """In text order, without overlaps: the longer span wins, then the earlier."""
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: (span.start - span.stop, span.start)):
        if taken.isdisjoint(range(span.start, span.stop)):
            taken.update(range(span.start, span.stop))
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)
