"""Between mentions and one BIO tag for each token."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from taxalink.corpus import Label, Mention
from taxalink.corpus.tokens import Token
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest

# Their order is part of the model folder's format.
TAGS = ("O", "B-SPECIES", "I-SPECIES", "B-HUMAN", "I-HUMAN")
OUTSIDE = 0
BLIND = len(TAGS)  # in place of a vote, in the training sentences that are shown none


def outermost(tokens: Sequence[Token], mentions: Iterable[Mention]) -> list[tuple[Span, Mention]]:
    """The mentions that tags can express, each over the tokens that it touches."""
    spans = {
        Span(
            bisect_right(tokens, mention.start, key=lambda token: token.end),
            bisect_left(tokens, mention.end, key=lambda token: token.start),
        ): mention
        for mention in mentions
    }
    return [(span, spans[span]) for span in longest(spans) if len(span)]


def encode(length: int, spans: Iterable[tuple[Span, Mention]]) -> NDArray[np.int64]:
    tags = np.full(length, OUTSIDE, dtype=np.int64)
    for span, mention in spans:
        tags[span.start : span.stop] = TAGS.index(f"I-{mention.label}")
        tags[span.start] = TAGS.index(f"B-{mention.label}")
    return tags


def decode(note: Note, probabilities: NDArray[np.float32]) -> Iterator[Mention]:
    """The mentions in a row of tag probabilities for each token."""
    best = [TAGS[tag] for tag in probabilities.argmax(axis=1)]
    for sentence in note.sentences:
        runs: list[list[int]] = []
        for token in sentence:
            if runs and runs[-1][-1] == token - 1 and best[token] == f"I{best[token - 1][1:]}":
                runs[-1].append(token)
            elif best[token] != "O":
                runs.append([token])
        for run in runs:
            if span := _trimmed(note, run):
                label = Label(best[span.start][2:])
                columns = [TAGS.index(f"{prefix}-{label}") for prefix in "BI"]
                inside = probabilities[span.start : span.stop, columns].sum(axis=1)
                probability = min(1.0, float(inside.min()))
                yield Mention(*note.offsets(span), label, note.text(span), probability=probability)


def _trimmed(note: Note, run: list[int]) -> Span | None:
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
