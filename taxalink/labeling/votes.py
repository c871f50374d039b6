"""Running labeling functions on a note."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from taxalink.core import Code, Label, Labels
from taxalink.core.overlaps import longest
from taxalink.labeling.declaration import where
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.support import Support, support_of
from taxalink.labeling.whole_names import whole_name
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span


@dataclass(frozen=True, slots=True, eq=False)
class Vote:
    function: LabelingFunction
    label: Label
    span: Span
    start: int
    """`start` and `end` count characters."""
    end: int
    support: Support = Support.KNOWN
    whole: "Vote | None" = None
    """The same vote for the longer name that the KB finds there."""

    @property
    def code(self) -> Code | None:
        return (self.label.code or self.span.code) if self.label.linked else None

    @property
    def is_a_term(self) -> bool:
        """Whether it is for a name of a terminology."""
        return self.function.built_in and self.label.is_own


def collect_votes(note: Note, functions: Iterable[LabelingFunction], labels: Labels) -> list[Vote]:
    """Return every function's votes and vetoes. A mixed note's passages use their own language."""
    if len(readings := note.readings) == 1:
        return _votes(note, functions, labels)
    return [
        _moved(vote, note)
        for reading in readings
        for vote in _votes(reading, functions, labels)
        if note.reading_at(vote.start) is reading
    ]


def _moved(vote: Vote, note: Note) -> Vote:
    """Return the vote on this note's tokens, which another language may have cut differently."""
    there = note.span(vote.start, vote.end)
    span = replace(vote.span, start=there.start, stop=there.stop)
    return replace(vote, span=span, whole=vote.whole and _moved(vote.whole, note))


def _votes(note: Note, functions: Iterable[LabelingFunction], labels: Labels) -> list[Vote]:
    """Run the functions and return their votes. Where one's votes overlap, keep the longest."""
    votes, rejections = [], any(each.rejections for each in note.kb.vocabularies.values())
    for function in functions:
        if function.trigger and not note.once(function.trigger):
            continue
        if not (spans := _spans(note, function)):
            continue
        if function.built_in and note.kb.removed:  # or a removed name matches as a misspelling
            spans = [span for span in spans if span.is_negative or not _is_removed(note, span)]
        if len(spans) > 1:
            # Sorted, so that the order in which a function yields never matters.
            spans = sorted(set(spans), key=lambda s: (s.start, s.stop, str(s.code), str(s.label)))
            apart = [span for span in spans if span.nested or span.is_negative]
            spans = longest(s for s in spans if not (s.nested or s.is_negative)) + apart
        for span in spans:
            label = span.label or function.label
            assert label
            if span.is_negative or not (rejections and note.kb.rejects(label, note.text(span))):
                votes.append(_vote(note, function, labels[label], span))
    return votes


def _vote(note: Note, function: LabelingFunction, label: Label, span: Span) -> Vote:
    vote = Vote(function, label, span, *note.offsets(span))
    if function.built_in or function.trusted or span.is_negative:
        return vote
    # A code that the user's function gave holds for that exact span, so do not extend it.
    longer = None if span.nested or (span.code and not span.name) else whole_name(note, label, span)
    whole = Vote(function, label, longer, *note.offsets(longer)) if longer else None
    return replace(vote, support=support_of(note, label, span, function.listed), whole=whole)


def vetoed(votes: Iterable[Vote]) -> set[tuple[int, Label]]:
    """Return each token that a veto covers, with the label that it is barred from."""
    return {(token, vote.label) for vote in votes if vote.span.vetoes for token in vote.span.tokens}


def not_vetoed(votes: Sequence[Vote]) -> list[Vote]:
    """Return the votes for a span that no veto touches."""
    barred, votes = vetoed(votes), [vote for vote in votes if not vote.span.is_negative]
    if not barred:
        return votes
    return [vote for vote in votes if barred.isdisjoint((t, vote.label) for t in vote.span.tokens)]


def opponents(votes: Sequence[Vote]) -> dict[Vote, frozenset[str]]:
    """Return, for each vote that a vote against overlaps, the names of the opposing functions."""
    against: dict[tuple[int, Label], set[str]] = {}
    for vote in votes:
        for token in vote.span.tokens if vote.span.opposes else ():
            against.setdefault((token, vote.label), set()).add(vote.function.name)
    return {
        vote: names
        for vote in (not_vetoed(votes) if against else ())
        if (
            names := frozenset(
                n for t in vote.span.tokens for n in against.get((t, vote.label), ())
            )
        )
    }


def _is_removed(note: Note, span: Span) -> bool:
    key = note.key(span)
    return key in note.kb.removed and not note.kb.named(key)


def _spans(note: Note, function: LabelingFunction) -> list[Span]:
    spans = function.run(note, lambda: note.found(function))
    for span in spans:
        if not isinstance(span, Span):
            raise function.error(
                f"yielded a {type(span).__name__} {where(note)}. Yield spans, as doc.find() gives."
            )
        if not isinstance(span.code, Code | None):
            raise function.error("yielded a span whose code is no Code. Use span.coded(...).")
        if not 0 <= span.start < span.stop <= len(note.tokens):
            raise function.error(
                f"yielded a span that is empty or outside the text {where(note)}. A span counts "
                "tokens; doc.span(start, end) makes one from characters."
            )
    return spans
