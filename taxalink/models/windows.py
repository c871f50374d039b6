"""Cutting a note into the encoder's inputs, alike for training and for use.

The encoder's tokenizer splits one of our tokens at a time, so offsets never depend on it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from math import inf
from random import Random

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from taxalink.lexicon.note import Note
from taxalink.support.memo import memoized

INPUTS = ("pieces", "mask", "votes", "hints", "ends")
GATE_INPUTS = ("pieces", "votes", "hints")
_MOST_PIECES = 10  # of one token; the rest of a very long word is dropped
_MOST_CHARACTERS = 64


@dataclass(frozen=True)
class Window:
    pieces: NDArray[np.int64]
    owners: NDArray[np.int64]
    """For each piece its token, or -1 for the encoder's special pieces."""
    tokens: range
    """The tokens that this window tags. Any others are context."""
    heads: list[int]
    """The first piece of each tagged token."""
    sentence: range

    def spread(self, features: NDArray[np.int64]) -> NDArray[np.int64]:
        """Expand rows of per-token values to rows of per-piece values."""
        return np.where(self.owners < 0, 0, features[:, self.owners])

    def within(self, tokens: range) -> NDArray[np.bool_]:
        """Return, for each piece, whether it is special or belongs to one of these tokens."""
        return (self.owners < 0) | ((tokens.start <= self.owners) & (self.owners < tokens.stop))

    def cropped(self, tokens: range) -> "Window":
        """Return the window cut down to these tokens."""
        kept, first = self.within(tokens), self.tokens.start
        tagged = range(max(tokens.start, first), min(tokens.stop, self.tokens.stop))
        heads = (kept.cumsum() - 1)[self.heads[tagged.start - first : tagged.stop - first]]
        return Window(self.pieces[kept], self.owners[kept], tagged, heads.tolist(), self.sentence)

    def masked(self, mask: int, share: float, rng: Random) -> "Window":
        """Return the window with a random share of its pieces hidden."""
        hidden = np.array([rng.random() < share for _ in self.pieces]) & (self.owners >= 0)
        return replace(self, pieces=np.where(hidden, mask, self.pieces))

    def pooled(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the mean state of the pieces that are not special."""
        return np.asarray(states[np.flatnonzero(self.owners >= 0)].mean(axis=0))


class Windows:
    def __init__(self, tokenizer: Tokenizer, size: int, context: int = 0) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.size = size
        self.context = context
        probe = tokenizer.encode("a")
        special = probe.special_tokens_mask
        self._opening = probe.ids[: special.index(0)]
        self._closing = probe.ids[len(special) - special[::-1].index(0) :]
        self._filler = probe.ids[-1:]
        self._split = memoized(self._split_token)

    def of_words(self, words: Sequence[str]) -> Window:
        """Return one window with as many of these words as fit."""
        pieces = self._pieces(words)
        seen = range(_fitting(pieces, range(len(pieces)), self.size // 2))
        return self._window(pieces, seen, seen, seen)

    def of(self, note: Note) -> Iterator[Window]:
        pieces = self._pieces(note.tokens.texts)
        room = self.size - len(self._opening) - len(self._closing)
        margin = min(self.context, room // 4) or room // 6
        for sentence in note.sentences:
            around = range(len(pieces)) if self.context else sentence
            start = sentence.start
            if not self.context and sum(map(len, pieces[start : sentence.stop])) <= room:
                yield self._window(pieces, sentence, sentence, sentence)
                continue
            while start < sentence.stop:
                stop = start + _fitting(pieces, range(start, sentence.stop), room - 2 * margin)
                first = start - _fitting(pieces, range(start - 1, around.start - 1, -1), margin)
                last = stop + _fitting(pieces, range(stop, around.stop), margin)
                yield self._window(pieces, range(first, last), range(start, stop), sentence)
                start = stop

    def _window(
        self, pieces: list[list[int]], seen: range, tagged: range, sentence: range
    ) -> Window:
        parts = [self._opening, *pieces[seen.start : seen.stop], self._closing]
        sizes = list(map(len, parts))
        return Window(
            np.array([*chain.from_iterable(parts)]),
            np.array([-1, *seen, -1]).repeat(sizes),
            tagged,
            list(accumulate(sizes))[tagged.start - seen.start : tagged.stop - seen.start],
            sentence,
        )

    def _pieces(self, texts: Iterable[str]) -> list[list[int]]:
        return list(map(self._split, texts))

    def _split_token(self, text: str) -> list[int]:
        # Byte-level tokenizers know a word's start by its space; the others drop it.
        word = f" {text[:_MOST_CHARACTERS]}"
        ids: list[int] = self.tokenizer.encode(word, add_special_tokens=False).ids
        return ids[:_MOST_PIECES] or self._filler


def batches(lengths: Sequence[int], budget: int, padding: float = inf) -> list[list[int]]:
    """Group positions by length, keeping each group within a budget of padded pieces.

    A position starts a new group if joining would add over `padding` pieces to the others.
    """
    groups: list[list[int]] = []
    for position in sorted(range(len(lengths)), key=lambda position: lengths[position]):
        last, length = groups[-1] if groups else [], lengths[position]
        fits = (len(last) + 1) * length <= budget
        if last and fits and len(last) * (length - lengths[last[-1]]) <= padding:
            last.append(position)
        else:
            groups.append([position])
    return groups


def padded(
    batch: Sequence[tuple[Window, NDArray[np.int64]]],
) -> dict[str, NDArray[np.int64]]:
    """Return the network's inputs for windows, each with the features of its pieces."""
    shape = (len(INPUTS), len(batch), max(len(window.pieces) for window, _ in batch))
    inputs = np.zeros(shape, dtype=np.int64)
    for row, (window, features) in enumerate(batch):
        inputs[:, row, : len(window.pieces)] = [
            window.pieces,
            np.ones_like(window.pieces),
            *features,
        ]
    return dict(zip(INPUTS, inputs, strict=True))


def joined(batch: Sequence[tuple[Window, NDArray[np.int64]]]) -> dict[str, NDArray[np.int64]]:
    """Return the gate's inputs: the windows end to end."""
    pieces = np.concatenate([window.pieces for window, _ in batch])
    votes, hints, _ = np.concatenate([features for _, features in batch], axis=1)
    return dict(zip(GATE_INPUTS, (pieces, votes, hints), strict=True))


def peaks(windows: Sequence[Window], values: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    """Return each window's maximum per tagged token, given the values of the joined pieces."""
    found, start = [], 0
    for window in windows:
        stop = window.heads[-1] + np.count_nonzero(window.owners == window.tokens[-1])
        found.append(np.maximum.reduceat(values[start : start + stop], window.heads))
        start += len(window.pieces)
    return found


def _fitting(pieces: list[list[int]], tokens: Iterable[int], room: int) -> int:
    """Return how many of the tokens, taken in order, fit in `room` pieces."""
    count = 0
    for token in tokens:
        room -= len(pieces[token])
        if room < 0:
            break
        count += 1
    return count
