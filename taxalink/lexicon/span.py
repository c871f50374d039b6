"""What a labeling function yields."""

from dataclasses import dataclass, field, replace
from typing import Self

from taxalink.core import Code, Label
from taxalink.kb import Name
from taxalink.support.errors import UsageError


@dataclass(frozen=True, slots=True)
class Span:
    """The tokens from `start` up to `stop`, with what they name if that is known."""

    start: int
    stop: int
    code: Code | None = None
    name: Name | None = field(default=None, repr=False)
    """The KB's name that was found here, or that this span was extended from."""
    nested: bool = False
    """Whether it is a mention of its own inside a longer one."""
    vetoes: bool = False
    label: Label | None = None
    """None stands for the label of the function that yields it."""
    opposes: bool = False

    def __len__(self) -> int:
        return self.stop - self.start

    def __bool__(self) -> bool:
        return True

    @property
    def tokens(self) -> range:
        """The positions of its tokens."""
        return range(self.start, self.stop)

    @property
    def is_negative(self) -> bool:
        """Whether it is a veto or a vote against, and so proposes no mention."""
        return self.vetoes or self.opposes

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.stop and other.start < self.stop

    def through(self, other: "Span") -> Self:
        """Return a copy extended, in either direction, to cover `other`."""
        return replace(self, start=min(self.start, other.start), stop=max(self.stop, other.stop))

    def coded(self, code: Code | int | str | None) -> Self:
        """Return a copy with this code, such as `kb["Felis catus"]`, 9685 or "1280|H"."""
        if isinstance(code, Code | None):
            return replace(self, code=code)
        if not Code.is_valid(str(code)):
            raise UsageError('gave coded() something that is no code. For a name, use kb["name"].')
        return replace(self, code=Code.parse(str(code)))

    def narrower(self) -> Self:
        """Return a copy with `|H` added to its code."""
        return self.coded(self.code.narrowed()) if self.code else self

    def inner(self) -> Self:
        """Return a copy marked as a mention of its own inside a longer one."""
        return replace(self, nested=True)

    def veto(self) -> Self:
        """Return a copy marked as a veto: no mention with the function's label may overlap it."""
        return replace(self, vetoes=True)

    def against(self) -> Self:
        """Return a copy that votes against the spans that it overlaps, which may outweigh it."""
        return replace(self, opposes=True)
