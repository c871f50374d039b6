"""Fine-tuning the tagger on one set of labels."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from taxalink.corpus import Mention
from taxalink.labeling.note import Note
from taxalink.models import tags
from taxalink.models.network import Network
from taxalink.models.recipe import Recipe
from taxalink.models.windows import Window, Windows, batches, padded
from taxalink.terminal import progress

_WARM_UP = 0.1
_HEAD_RATE = 15  # it starts from zero, and at the encoder's pace never grows sure of a tag
_BEGINNINGS = [tag.startswith("B") for tag in tags.TAGS]


@dataclass(frozen=True)
class Example:
    window: Window
    votes: NDArray[np.int64]
    """For each piece, the rules' tag."""
    targets: NDArray[np.float32]
    """For each token that the window tags, a probability for each tag."""


def examples(windows: Windows, note: Note, by_rules: Sequence[Mention]) -> Iterator[Example]:
    """The note's own mentions are the targets. A weak one counts as far as it is believed."""
    length = len(note.tokens)
    votes = tags.encode(length, tags.outermost(note.tokens, by_rules))
    labelled = tags.outermost(note.tokens, note.document.mentions)
    targets = np.eye(len(tags.TAGS), dtype=np.float32)[tags.encode(length, labelled)]
    for span, mention in labelled:
        if mention.probability is not None:
            targets[span.start : span.stop] *= mention.probability
            targets[span.start : span.stop, tags.OUTSIDE] = 1 - mention.probability
    for window in windows.of(note):
        yield Example(window, window.votes(votes), targets[window.tokens])


def fit(network: Network, data: Sequence[Example], recipe: Recipe, budget: int) -> None:
    rng = random.Random(recipe.seed)
    steps = list(_schedule(data, recipe, budget, rng))
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train()
    body = [w for w in network.encoder.parameters() if w.requires_grad]
    body += network.votes.parameters()
    head = list(network.head.parameters())
    optimizer = torch.optim.AdamW([{"params": body}, {"params": head}], fused=True)
    for step, batch in enumerate(progress(steps, "Training the tagger")):
        done = (step + 0.5) / len(steps)
        rate = recipe.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group, factor in zip(optimizer.param_groups, (1, _HEAD_RATE), strict=True):
            group["lr"] = rate * factor
        inputs = padded([(e.window, _shown(e, recipe, rng)) for e in batch])
        logits = network(**{name: torch.from_numpy(x).to(device) for name, x in inputs.items()})
        heads = torch.cat([row[e.window.heads] for row, e in zip(logits, batch, strict=True)])
        targets = torch.from_numpy(np.concatenate([e.targets for e in batch])).to(device)
        optimizer.zero_grad()
        cross_entropy(heads, targets).backward()
        torch.nn.utils.clip_grad_norm_(body + head, 1.0)
        optimizer.step()


def _schedule(
    data: Sequence[Example], recipe: Recipe, budget: int, rng: random.Random
) -> Iterator[list[Example]]:
    """Batches of like length in random order, until the budget or the epochs run out."""
    telling = [e.votes.any() or e.targets[:, tags.OUTSIDE].min() < 1 for e in data]
    for _ in range(recipe.max_epochs):
        epoch = [
            example
            for example, keep in zip(data, telling, strict=True)
            if keep or rng.random() < recipe.empty_sentences
        ]
        rng.shuffle(epoch)
        groups = batches([len(example.votes) for example in epoch], recipe.batch_tokens)
        rng.shuffle(groups)
        for group in groups:
            if budget <= 0:
                return
            budget -= sum(len(epoch[position].votes) for position in group)
            yield [epoch[position] for position in group]


def _shown(example: Example, recipe: Recipe, rng: random.Random) -> NDArray[np.int64]:
    """The votes that the network gets to see: none, or all but a share of their mentions."""
    if rng.random() < recipe.blind_sentences:
        return np.full_like(example.votes, tags.BLIND)
    votes, owners = example.votes.copy(), example.window.owners
    hiding = False
    for piece in np.flatnonzero(votes):
        if _BEGINNINGS[votes[piece]] and owners[piece] != owners[piece - 1]:
            hiding = rng.random() < recipe.hidden_votes
        if hiding:
            votes[piece] = tags.OUTSIDE
    return votes
