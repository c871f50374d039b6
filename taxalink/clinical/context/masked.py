"""A note as the context rules see it: folded tokens in segments, with the mentions masked."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from taxalink.clinical.context.segments import BOXES, PARAGRAPH, Segments
from taxalink.core import Code
from taxalink.core.glosses import Glosses
from taxalink.lexicon.span import Span

MASK = "@"


class Target(NamedTuple):
    """The tokens of a mention, or of anything else that a cue may apply to."""

    start: int
    stop: int
    code: Code | None = None
    masked: bool = True


class MaskedText:
    """A note's folded text with its targets masked. Offsets count the characters of `text`."""

    def __init__(self, segments: Segments, targets: Iterable[Target] = ()) -> None:
        pieces = [key and key + " " for key in segments.keys]
        self._outermost: dict[int, tuple[int, int]] = {}
        inside: set[int] = set()
        first = stop = 0
        for target in sorted(targets, key=lambda t: (t.start, -t.stop)):
            if target.start >= stop:
                first, stop = target.start, target.stop
                if target.masked:
                    pieces[first:stop] = [MASK + " ", *[""] * (stop - first - 1)]
                inside.update(range(first + 1, stop))
            self._outermost[target.start] = first, stop
        starts = [at for at in segments.starts if at not in inside]
        self._phrase_stops: dict[int, int] = {}
        if glosses := segments.note.language.context.glosses:
            self._gloss(glosses, pieces, starts, inside.union(self._outermost))
        for at in starts[1:]:
            last = next((token for token in range(at - 1, -1, -1) if pieces[token]), 0)
            pieces[last] = pieces[last].rstrip() + segments.breaks[at]
        self._lengths = [len(piece.rstrip()) for piece in pieces]
        for at in segments.borders.difference(inside, starts):
            last = next((token for token in range(at - 1, -1, -1) if pieces[token]), 0)
            # A form's boxes belong with the words around them.
            boxed = segments.keys[last - 1 : last + 1] in (["(", ")"], ["x", ")"])
            if not boxed and BOXES.union(":").isdisjoint(
                (pieces[last].strip(), pieces[at].strip())
            ):
                pieces[last] += ": "
        self.text = PARAGRAPH + "".join(pieces)
        self.offsets = list(accumulate(map(len, pieces), initial=len(PARAGRAPH)))
        """Where each token starts."""
        self._edges = [self.offsets[at] for at in starts]
        self._target_ends = sorted({self._end(stop) for _, stop in self._outermost.values()})

    def extent(self, target: Target) -> tuple[int, int]:
        """Return a target's start and end. A nested target gets those of the outermost."""
        first, stop = self._outermost[target.start]
        return self.offsets[first], self._end(stop)

    def segment(self, offset: int) -> tuple[int, int]:
        following = min(bisect_right(self._edges, offset), len(self._edges) - 1)
        return self._edges[following - 1], self._edges[following]

    def target_before(self, offset: int) -> int | None:
        """Return the end of the last target before this offset, if that is in its segment."""
        at = bisect_right(self._target_ends, offset)
        end = self._target_ends[at - 1] if at else 0
        return end if end > self.segment(offset)[0] else None

    def span(self, start: int, end: int) -> Span:
        """Return the span of the note's tokens at these offsets."""
        stop = bisect_left(self.offsets, end)
        if self.text[end - 1] == MASK:
            stop = self._outermost.get(stop - 1, (0, stop))[1]
        first = bisect_right(self.offsets, start) - 1
        first += first + 1 < stop and start > self.offsets[first] + self._lengths[first]  # a border
        return Span(first, self._phrase_stops.get(stop - 1, stop))

    def _gloss(
        self, glosses: Glosses, pieces: list[str], starts: list[int], targets: set[int]
    ) -> None:
        for start, stop in pairwise(starts):
            fixed = {at - start for at in range(start, stop) if at in targets}
            read, stops = glosses.read([piece.rstrip() for piece in pieces[start:stop]], fixed)
            pieces[start:stop] = [gloss and gloss + " " for gloss in read]
            self._phrase_stops |= {start + first: start + last for first, last in stops.items()}

    def _end(self, stop: int) -> int:
        """Return the offset at which the token before `stop` ends."""
        last = next((token for token in range(stop - 1, 0, -1) if self._lengths[token]), 0)
        return self.offsets[last] + self._lengths[last]
