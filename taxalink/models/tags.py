"""Converting between mentions and the network's tags.

Each token has a BIO tag for the outermost mention, and a mark if a nested one ends there. A nested
mention begins where the outer one does, as in "hepatitis B" and "hepatitis B y C".
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from taxalink.core import BUILT_IN_LABELS, Label, Mention
from taxalink.core.overlaps import outermost
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.models.passages import stretches

OUTSIDE = 0
END = -1  # the network's last output: whether a nested mention ends here


class TagSet:
    """O, then B and I for each label. Their order is part of the model folder's format."""

    def __init__(self, labels: Iterable[Label] = BUILT_IN_LABELS) -> None:
        self.labels = list(labels)
        self.size = 1 + 2 * len(self.labels)
        self.no_vote = self.size
        """The vote input that replaces the rules' tag when votes are masked."""

    @property
    def names(self) -> list[str]:
        return ["O", *(f"{part}-{label}" for label in self.labels for part in "BI")]

    def begin(self, label: Label) -> int:
        """Return the label's B tag. Its I tag is the next number."""
        return 1 + 2 * self.labels.index(label)

    def expressed(self, note: Note, mentions: Iterable[Mention]) -> list[Mention]:
        """Return the mentions with a known label. Where two layers overlap, the longer wins.

        Built-in labels are one layer, and the user's labels are the other.
        """
        known = [mention for mention in mentions if mention.label in self.labels]
        if len({mention.label.built_in for mention in known}) < 2:
            return known
        layers = {t: m.label.built_in for span, m in outermost(note.tokens, known) for t in span}
        return [
            m
            for m in known
            if (not m.label.built_in) not in map(layers.get, note.span(m.start, m.end).tokens)
        ]

    def encode(
        self, note: Note, mentions: Iterable[Mention]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return each token's tag, and whether a nested mention ends there."""
        mentions = self.expressed(note, mentions)
        tags, ends = np.zeros((2, len(note.tokens)), dtype=np.int64)
        stops = {}
        for span, mention in outermost(note.tokens, mentions):
            tags[span.start : span.stop] = self.begin(mention.label) + 1
            tags[span.start] = self.begin(mention.label)
            stops[span.start] = span.stop
        for inner in (note.span(mention.start, mention.end) for mention in mentions):
            if inner.start < inner.stop < stops.get(inner.start, 0):
                ends[inner.stop - 1] = 1
        return tags, ends

    def decode(self, note: Note, stretch: range, odds: NDArray[np.float32]) -> Iterator[Mention]:
        """Yield the mentions that a note's logits put in a stretch, by start and then by end."""
        for start, stop, number in runs(odds[stretch, :END].argmax(axis=1).tolist()):
            if span := _trimmed(note, stretch[start:stop]):
                label, scores = self.labels[number], odds[span.start : span.stop, :END]
                shares = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
                inside = shares[:, [self.begin(label), self.begin(label) + 1]].sum(axis=1)
                probability = min(1.0, float(inside.min()))
                inner = range(span.start, span.stop - 1)
                ends = [i for i in inner if odds[i, END] > 0 and note.tokens[i].is_word]
                for part in (*(Span(span.start, end + 1) for end in ends), span):
                    edges, text = note.offsets(part), note.text(part)
                    yield Mention(*edges, label, text, probability=probability)


def runs(tags: Iterable[int]) -> list[tuple[int, int, int]]:
    """Return the stretches that a row of tags marks, each with its label's number."""
    found: list[tuple[int, int, int]] = []
    for position, tag in enumerate(tags):
        if tag != OUTSIDE:
            label, inside = divmod(int(tag) - 1, 2)
            if inside and found and found[-1][1:] == (position, label):
                found[-1] = (found[-1][0], position + 1, label)
            else:
                found.append((position, position + 1, label))
    return found


def corrections(
    votes: NDArray[np.int64], ends: NDArray[np.int64], odds: NDArray[np.float32], margin: float
) -> Iterator[range]:
    """Yield the stretches of a sentence in which the network's tags replace the rules'.

    `odds` are the logits. The network's tag must beat the rules' by over `margin` on some token.
    """
    best, rows = odds[:, :END].argmax(axis=1), np.arange(len(votes))
    gains = odds[rows, best] - odds[rows, votes]
    nested = np.where(ends, -odds[:, END], odds[:, END])
    gains = np.maximum(gains, np.where(best == OUTSIDE, 0, nested))
    for stretch in stretches((best != OUTSIDE) | (votes != OUTSIDE)):
        if gains[stretch].max() > margin:
            yield stretch


def _trimmed(note: Note, run: range) -> Span | None:
    """Return the run without outer punctuation, except the '+' of 'gram +' or a closing bracket."""
    words = [token for token in run if note.tokens[token].is_word]
    if not words:
        return None
    span = Span(words[0], words[-1] + 1)
    if span.stop <= run[-1]:
        last, text = note.tokens[span.stop].text, note.text(span)
        if last == "+" or (last == ")" and text.count("(") > text.count(")")):
            return Span(span.start, span.stop + 1)
    return span
