"""Between mentions and what the network reads and writes.

Each token has a BIO tag for the outermost mention, and a mark if a nested one ends there. A nested
mention begins where the outer one does, as in "hepatitis B" and "hepatitis B y C".
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from taxalink.corpus import Label, Mention
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest

# Their order is part of the model folder's format.
TAGS = ("O", "B-SPECIES", "I-SPECIES", "B-HUMAN", "I-HUMAN")
OUTSIDE = 0
BLIND = len(TAGS)  # in place of a vote, in the training sentences that are shown none
END = len(TAGS)  # the network's last output: that a nested mention ends here


def outermost(note: Note, mentions: Iterable[Mention]) -> list[tuple[Span, Mention]]:
    """The mentions that tags can express, each over the tokens that it touches."""
    spans = {note.span(mention.start, mention.end): mention for mention in mentions}
    return [(span, spans[span]) for span in longest(spans) if len(span)]


def encode(note: Note, mentions: Iterable[Mention]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The tags, and the marks of nested ends."""
    mentions = list(mentions)
    tags, ends = np.zeros((2, len(note.tokens)), dtype=np.int64)
    stops = {}
    for span, mention in outermost(note, mentions):
        tags[span.start : span.stop] = TAGS.index(f"I-{mention.label}")
        tags[span.start] = TAGS.index(f"B-{mention.label}")
        stops[span.start] = span.stop
    for span in (note.span(mention.start, mention.end) for mention in mentions):
        if span.start < span.stop < stops.get(span.start, 0):
            ends[span.stop - 1] = 1
    return tags, ends


def runs(tags: Iterable[int]) -> list[tuple[int, int, Label]]:
    """The stretches that a row of tags marks."""
    found: list[tuple[int, int, Label]] = []
    for position, tag in enumerate(tags):
        if tag != OUTSIDE:
            prefix, label = TAGS[tag][0], Label(TAGS[tag][2:])
            if prefix == "I" and found and found[-1][1:] == (position, label):
                found[-1] = (found[-1][0], position + 1, label)
            else:
                found.append((position, position + 1, label))
    return found


def corrections(
    votes: NDArray[np.int64], ends: NDArray[np.int64], odds: NDArray[np.float32], margin: float
) -> Iterator[range]:
    """The stretches of a sentence in which the network's tags replace the rules'.

    `odds` are its logits. It must prefer its own reading of some token by more than `margin`.
    """
    best, rows = odds[:, :END].argmax(axis=1), np.arange(len(votes))
    gains = odds[rows, best] - odds[rows, votes]
    nested = np.where(ends, -odds[:, END], odds[:, END])
    gains = np.maximum(gains, np.where(best == OUTSIDE, 0, nested))
    marked = np.concatenate([[False], (best != OUTSIDE) | (votes != OUTSIDE), [False]])
    for start, stop in np.flatnonzero(np.diff(marked)).reshape(-1, 2).tolist():
        if gains[start:stop].max() > margin:
            yield range(start, stop)


def decode(note: Note, stretch: range, odds: NDArray[np.float32]) -> Iterator[Mention]:
    """The mentions that a note's logits put in a stretch, by start and then by end."""
    for start, stop, label in runs(odds[stretch, :END].argmax(axis=1).tolist()):
        if span := _trimmed(note, stretch[start:stop]):
            scores = odds[span.start : span.stop, :END]
            shares = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
            inside = shares[:, [TAGS.index(f"{prefix}-{label}") for prefix in "BI"]].sum(axis=1)
            probability = min(1.0, float(inside.min()))
            inner = range(span.start, span.stop - 1)
            ends = [i for i in inner if odds[i, END] > 0 and note.tokens[i].is_word]
            for part in (*(Span(span.start, end + 1) for end in ends), span):
                yield Mention(*note.offsets(part), label, note.text(part), probability=probability)


def _trimmed(note: Note, run: range) -> Span | None:
    """Without punctuation at either end, but for the sign of 'gram +' or a bracket it opened."""
    words = [token for token in run if note.tokens[token].is_word]
    if not words:
        return None
    span = Span(words[0], words[-1] + 1)
    if span.stop <= run[-1]:
        last, text = note.tokens[span.stop].text, note.text(span)
        if last == "+" or (last == ")" and text.count("(") > text.count(")")):
            return Span(span.start, span.stop + 1)
    return span
