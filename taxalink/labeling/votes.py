"""Running labeling functions on a note."""

import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from taxalink.corpus import HOMO_SAPIENS, Code, Label
from taxalink.kb.database import StorageError
from taxalink.labeling.errors import UsageError
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest
from taxalink.threads import printing_to


@dataclass(frozen=True, slots=True, eq=False)
class Vote:
    function: LabelingFunction
    label: Label
    span: Span
    start: int
    """In characters, as `end` is."""
    end: int

    @property
    def code(self) -> Code | None:
        return HOMO_SAPIENS if self.label == Label.HUMAN else self.span.code


def collect_votes(note: Note, functions: Iterable[LabelingFunction]) -> list[Vote]:
    """Every function's votes and vetoes. Of one function's overlapping votes the longest stands."""
    votes = []
    for function in functions:
        spans = _spans(note, function)
        if function.built_in and note.kb.removed:  # else one would return as a misspelling
            spans = [span for span in spans if span.vetoes or not _is_removed(note, span)]
        if len(spans) > 1:
            # Sorted, so that the order in which a function yields never matters.
            spans = sorted(set(spans), key=lambda s: (s.start, s.stop, str(s.code), str(s.label)))
            apart = [span for span in spans if span.nested or span.vetoes]
            spans = longest(s for s in spans if not (s.nested or s.vetoes)) + apart
        for span in spans:
            label = span.label or function.label
            assert label
            votes.append(Vote(function, label, span, *note.offsets(span)))
    return votes


def vetoed(votes: Iterable[Vote]) -> set[tuple[int, Label]]:
    """Each token that a veto covers, with the label that it is barred from."""
    return {
        (token, vote.label)
        for vote in votes
        if vote.span.vetoes
        for token in range(vote.span.start, vote.span.stop)
    }


def standing(votes: Sequence[Vote]) -> list[Vote]:
    """The votes that no veto touches."""
    barred = vetoed(votes)
    if not barred:
        return list(votes)
    return [
        vote
        for vote in votes
        if barred.isdisjoint((t, vote.label) for t in range(vote.span.start, vote.span.stop))
    ]


def _is_removed(note: Note, span: Span) -> bool:
    key = note.key(span)
    return key in note.kb.removed and not note.kb.named(key)


def _spans(note: Note, function: LabelingFunction) -> list[Span]:
    where = f"on the note '{note.document.name}'" if note.document.name else "on the text"
    try:
        # A print left in for debugging must not end up among the results.
        with nullcontext() if function.built_in else printing_to(sys.stderr):
            spans = note.found(function)
    except StorageError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == function.file]
        # The exception's own message is left out, and not chained: it may quote the note.
        unknown = f"raised {type(error).__name__} {where}. Mend that line."
        problem = str(error) if isinstance(error, UsageError) else unknown
        fault = function.error(problem, lines[-1] if lines else None)
    else:
        for span in spans:
            if not isinstance(span, Span):
                raise function.error(
                    f"yielded a {type(span).__name__} {where}. Yield spans, as doc.find() gives."
                )
            if not isinstance(span.code, Code | None):
                raise function.error("yielded a span whose code is no Code. Use span.coded(...).")
            if not 0 <= span.start < span.stop <= len(note.tokens):
                raise function.error(
                    f"yielded a span that is empty or outside the text {where}. A span counts "
                    "tokens; doc.span(start, end) makes one from characters."
                )
        return spans
    raise fault
