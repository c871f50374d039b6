"""What the gold says of a vote and what became of it, for the report's figures and examples."""

from collections.abc import Container, Iterable, Sequence
from enum import StrEnum
from functools import cache
from typing import Generic, TypeVar

from taxalink.core import Document, Label, Mention
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.kb import Store
from taxalink.labeling.votes import Vote, not_vetoed
from taxalink.labeling.weak import WeakLabels

Marked = Vote | Mention
T = TypeVar("T", Vote, Mention)

_BLOCK = 64  # characters


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG_CODE = "wrong code"
    WRONG_BOUNDARY = "wrong boundary"
    WRONG_LABEL = "wrong label"
    NO_GOLD_MENTION = "no gold mention"
    TOUCHES_GOLD = "touches gold"
    """A veto or a vote against, on a gold mention of its label."""

    @property
    def span_is_wrong(self) -> bool:
        return self not in (Verdict.RIGHT, Verdict.WRONG_CODE)


class Outcome(StrEnum):
    KEPT = "kept"
    EXTENDED = "extended"
    """The mention is the whole name of which it is a part."""
    VETOED = "vetoed"
    OUTVOTED = "outvoted"
    """It lost to no other span, but a vote against overlaps it."""
    OUTRANKED = "outranked"
    """A longer span or another label won."""
    UNLIKELY = "too unlikely"
    ALONE = "nested in nothing"
    """It is an inner span, and no mention is around it."""
    VETO = "veto"
    AGAINST = "against"


REJECTED = (Outcome.VETOED, Outcome.OUTVOTED, Outcome.UNLIKELY)


class SpanIndex(Generic[T]):
    """Votes or mentions by position, so that a long note is not scanned for each."""

    def __init__(self, items: Iterable[T]) -> None:
        self._blocks: dict[int, list[T]] = {}
        self._places: dict[tuple[int, int, Label], T] = {}
        for item in items:
            self._places.setdefault((item.start, item.end, item.label), item)
            for block in _blocks(item):
                self._blocks.setdefault(block, []).append(item)

    def touching(self, item: Marked) -> list[T]:
        start, end = item.start, item.end
        found = [
            each
            for block in _blocks(item)
            for each in self._blocks.get(block, ())
            if each.start < end and start < each.end
        ]
        return list(dict.fromkeys(found)) if found[1:] else found

    def rivals(self, item: Marked) -> list[T]:
        """Return the items that overlap this one in its layer, or have its span in the other."""
        return [each for each in self.touching(item) if _compete(each, item)]

    def at(self, item: Marked) -> T | None:
        """Return the first item with the same span and label."""
        return self._places.get((item.start, item.end, item.label))


class JudgedNote:
    """A note's votes, final mentions and gold mentions."""

    def __init__(
        self,
        note: Document,
        cast: Sequence[Vote],
        gold: Sequence[Mention],
        scored: Container[Label],
        kb: Store,
    ) -> None:
        self.note, self.cast, self._scored, self._kb = note, cast, scored, kb
        self.votes, self.final = SpanIndex(cast), SpanIndex(note.mentions)
        self.gold = SpanIndex(gold)
        self.missed = [m for m in gold if self.gold.at(m) is m and not self.final.at(m)]
        self._not_vetoed = set(not_vetoed(cast))
        self.verdict, self.outcome = cache(self._verdict), cache(self._outcome)

    def _verdict(self, item: Marked) -> Verdict | None:
        """Return the gold's verdict, or None if there is no gold for the item's label."""
        if item.label not in self._scored:
            return None
        negative = isinstance(item, Vote) and item.span.is_negative
        if not negative and (gold := self.gold.at(item)):
            return Verdict.WRONG_CODE if self._codes_differ(item, gold) else Verdict.RIGHT
        rivals = self.gold.rivals(item)
        touches_its_label = any(mention.label == item.label for mention in rivals)
        if negative:
            return Verdict.TOUCHES_GOLD if touches_its_label else Verdict.RIGHT
        if touches_its_label and not any(same_span(mention, item) for mention in rivals):
            return Verdict.WRONG_BOUNDARY
        return Verdict.WRONG_LABEL if rivals else Verdict.NO_GOLD_MENTION

    def _outcome(self, vote: Vote) -> Outcome:
        if vote.span.is_negative:
            return Outcome.VETO if vote.span.vetoes else Outcome.AGAINST
        if vote not in self._not_vetoed:
            return Outcome.VETOED
        if self.final.at(vote):
            return Outcome.KEPT
        whole = self.final.at(vote.whole) if vote.whole else None
        if whole and vote.function.name in whole.voters:
            return Outcome.EXTENDED
        kept = [
            other.span
            for mention in self.final.touching(vote)
            if mention.label.built_in == vote.label.built_in
            for part in self.votes.touching(mention)
            for other in (part, part.whole)
            if other and same_place(other, mention)
        ]
        if not vote.span.nested and any(len(span) >= len(vote.span) for span in kept):
            return Outcome.OUTRANKED
        if self._opponents(vote):
            return Outcome.OUTVOTED
        return Outcome.ALONE if vote.span.nested and not kept else Outcome.UNLIKELY

    def stopped_by(self, vote: Vote) -> list[Vote]:
        """Return the vetoes or the votes against that kept this vote from being a mention."""
        outcome = self.outcome(vote)
        if outcome not in (Outcome.VETOED, Outcome.OUTVOTED):
            return []
        return [v for v in self._opponents(vote) if v.span.vetoes == (outcome is Outcome.VETOED)]

    def is_error(self, vote: Vote) -> bool:
        """Return whether a wrong vote gave a wrong mention, or blocked a right one."""
        if not ((verdict := self.verdict(vote)) and verdict.span_is_wrong):
            return False
        if vote.span.is_negative:
            touched = self.votes.touching(vote)
            return any(self.gold.at(other) and vote in self.stopped_by(other) for other in touched)
        outcome = self.outcome(vote)
        if outcome is Outcome.EXTENDED and vote.whole:
            return not self.gold.at(vote.whole)
        return outcome is Outcome.KEPT

    def _opponents(self, vote: Vote) -> list[Vote]:
        touching = self.votes.touching(vote)
        return [other for other in touching if other.span.is_negative and other.label == vote.label]

    def _codes_differ(self, item: Marked, gold: Mention) -> bool:
        if not item.code or not gold.code or item.code == gold.code:
            return False
        return self._kb.current(item.code) != self._kb.current(gold.code)


def scored_labels(gold: Sequence[Document] | None) -> list[Label]:
    return covered_labels(labels_of(gold)) if gold else []


def judge(labels: WeakLabels, gold: Sequence[Document] | None, kb: Store) -> list[JudgedNote]:
    """Pair each note's votes with its gold. `gold` has the same notes as `labels`, in order."""
    scored = scored_labels(gold)
    return [
        JudgedNote(note, votes.cast, gold[number].mentions if gold else (), scored, kb)
        for number, (note, votes) in enumerate(zip(labels.documents, labels.votes, strict=True))
    ]


def same_span(one: Marked, other: Marked) -> bool:
    return (one.start, one.end) == (other.start, other.end)


def same_place(one: Marked, other: Marked) -> bool:
    return same_span(one, other) and one.label == other.label


def _compete(one: Marked, other: Marked) -> bool:
    return one.label.built_in == other.label.built_in or same_span(one, other)


def _blocks(item: Marked) -> range:
    return range(item.start // _BLOCK, item.end // _BLOCK + 1)
