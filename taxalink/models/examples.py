"""Training examples, and the random masking of their votes and hints."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from taxalink.core import Document, Mention
from taxalink.core.overlaps import outermost
from taxalink.lexicon.note import Note
from taxalink.models import features, tags
from taxalink.models.passages import passages
from taxalink.models.recipe import Recipe
from taxalink.models.tags import TagSet
from taxalink.models.windows import Window, Windows, batches
from taxalink.support.threads import cached_property

# Note counts: a rare name may be masked as unknown to the KB, and a frequent one is routine.
_RARE, _FREQUENT = 2, 20
_MASK_WHOLE_NAME = 0.5  # the chance that masking starts at the first word, and not at a random one


@dataclass(frozen=True)
class Example:
    window: Window
    features: NDArray[np.int64]
    """For each piece, what `token_features` gives its token."""
    without_kb: NDArray[np.int64]
    """For each piece, its hint if the KB were empty."""
    tags: NDArray[np.int64]
    """For each piece, its token's right tag."""
    rare: list[list[int]]
    """For each rare name: the piece at which each of its tokens starts, and the one after all."""
    targets: NDArray[np.float32]
    """For each token that the window tags: a probability for each tag, then for a nested end."""
    weights: NDArray[np.float32]
    notable: NDArray[np.bool_]
    """For each token that the window tags: whether it is rare, or its vote wrong or uncertain."""
    tag_set: TagSet
    is_gold: bool = False
    """Whether people annotated it, in a phase whose other labels are weak."""

    @cached_property
    def routine(self) -> bool:
        return not self.notable.any()

    def split(self, reach: int) -> list["Example"]:
        """Split the example into passages around its notable tokens, and routine ones between."""
        if self.routine or not reach:
            return [self]
        tokens, heads = self.window.tokens, self.window.heads
        marked = (self.tags + self.features[features.VOTES])[heads] != tags.OUTSIDE
        cuts = {edge for p in passages(self.notable, marked, reach) for edge in (p.start, p.stop)}
        return [self._part(slice(*edges)) for edges in pairwise(sorted({0, *cuts, len(tokens)}))]

    def _part(self, rows: slice) -> "Example":
        tokens = self.window.tokens[rows]
        kept = self.window.within(tokens)
        moved = np.concatenate([[0], kept.cumsum()])
        return Example(
            self.window.cropped(tokens),
            self.features[:, kept],
            self.without_kb[kept],
            self.tags[kept],
            [moved[edges].tolist() for edges in self.rare if kept[edges[0]]],
            self.targets[rows],
            self.weights[rows],
            self.notable[rows],
            self.tag_set,
        )

    def shown(self, recipe: Recipe, rng: random.Random) -> NDArray[np.int64]:
        if not recipe.use_votes or rng.random() < recipe.blind_sentences:
            return np.where(self.window.owners < 0, 0, features.no_features(1, self.tag_set))
        shown = self.features.copy()
        for *starts, stop in self.rare:
            if rng.random() < recipe.hidden_votes:
                # The rules often match the first words of an unknown name, so those may stay.
                first = starts[0] if rng.random() < _MASK_WHOLE_NAME else rng.choice(starts)
                masked = slice(first, stop)
                shown[:, masked] = 0
                shown[features.HINTS, masked] = self.without_kb[masked]
        return shown

    def continuations(self) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]]:
        """Return the tagged tokens' later pieces, with their targets and weights. B becomes I."""
        window = self.window
        pieces = np.setdiff1d(np.flatnonzero(np.isin(window.owners, window.tokens)), window.heads)
        rows = window.owners[pieces] - window.tokens.start
        targets = self.targets[rows, : tags.END]
        for begin in map(self.tag_set.begin, self.tag_set.labels):
            targets[:, begin + 1] += targets[:, begin]
            targets[:, begin] = 0
        return pieces, targets, self.weights[rows]


def note_counts(documents: Sequence[Document]) -> Counter[str]:
    """Return for each mention text, in lower case, the number of notes that have it."""
    return Counter(text for note in documents for text in {m.text.lower() for m in note.mentions})


def examples(
    windows: Windows,
    tag_set: TagSet,
    note: Note,
    labelled: Sequence[Mention],
    by_rules: Sequence[Mention],
    counts: Counter[str],
    unsure: float,
) -> Iterator[Example]:
    """Yield a note's examples, with `labelled` as targets. Weak mentions give soft targets."""
    shown = features.token_features(note, by_rules, tag_set)
    without_kb = features.hints_without_kb(note)
    mentions = tag_set.expressed(note, labelled)
    wanted, ends = tag_set.encode(note, mentions)
    targets = np.eye(tag_set.size, tag_set.size + 1, dtype=np.float32)[wanted]
    notable, rare = wanted != shown[features.VOTES], np.full(len(wanted), -1)
    for span, mention in outermost(note.tokens, mentions):
        tokens, count = slice(span.start, span.stop), counts[mention.text.lower()]
        notable[tokens] |= count < _FREQUENT
        rare[tokens] = span.start if count <= _RARE else -1
        if mention.probability is not None:
            targets[tokens] *= mention.probability
            targets[tokens, tags.OUTSIDE] = 1 - mention.probability
    targets[:, tags.END] = ends
    silent = (wanted == tags.OUTSIDE) & (without_kb == features.Hint.UNUSUAL)
    weights = np.where(silent, unsure, 1).astype(np.float32)
    for window in windows.of(note):
        names, hints, right = window.spread(np.stack([rare + 1, without_kb, wanted]))
        yield Example(
            window,
            window.spread(shown),
            hints,
            right,
            [_edges(window, names == name) for name in np.unique(names) if name],
            targets[window.tokens],
            weights[window.tokens],
            notable[window.tokens],
            tag_set,
        )


def _edges(window: Window, name: NDArray[np.bool_]) -> list[int]:
    pieces = np.flatnonzero(name)
    _, firsts = np.unique(window.owners[pieces], return_index=True)
    return [*pieces[firsts].tolist(), int(pieces[-1]) + 1]


def schedule(data: Sequence[Example], recipe: Recipe, budget: int) -> Iterator[list[Example]]:
    """Yield batches in random order, until the budget or the epochs run out."""
    rng = random.Random(recipe.seed)
    for _ in range(recipe.max_epochs):
        epoch = [e for e in data if not e.routine or rng.random() < recipe.routine_sentences]
        rng.shuffle(epoch)
        lengths = [len(example.window.pieces) for example in epoch]
        if size := recipe.batch_sentences:
            groups = [list(range(len(epoch))[at : at + size]) for at in range(0, len(epoch), size)]
        else:
            groups = batches(lengths, recipe.batch_tokens)
        rng.shuffle(groups)
        for group in groups:
            if budget <= 0:
                return
            budget -= sum(lengths[position] for position in group)
            yield [epoch[position] for position in group]
