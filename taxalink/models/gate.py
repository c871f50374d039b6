"""A tiny network that tells where the rules may be wrong, so that the encoder can skip the rest."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from taxalink.models import features
from taxalink.models.examples import Example
from taxalink.models.recipe import Recipe
from taxalink.models.tags import TagSet
from taxalink.models.windows import joined, peaks

_WIDTH, _HIDDEN, _CONTEXT = 32, 64, 3
_EPOCHS, _SENTENCES_A_STEP, _RATE = 6, 128, 4e-3
_FEWEST_STEPS = 200  # after a handful, it has learned only that most votes are right


class Gate(nn.Module):
    """Predicts, for each piece, the probability that the rules' tag is wrong."""

    def __init__(self, words: Tensor, tag_set: TagSet) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(words)
        self.narrow: nn.Module = nn.Sequential(
            nn.LayerNorm(words.shape[1], elementwise_affine=False),
            nn.Linear(words.shape[1], _WIDTH),
        )
        self.votes = nn.Embedding(tag_set.size, _WIDTH)
        self.hints = nn.Embedding(len(features.Hint), _WIDTH)
        self.layers = nn.Sequential(
            nn.Dropout(0.1),
            nn.Conv1d(_WIDTH, _HIDDEN, 2 * _CONTEXT + 1, padding=_CONTEXT),
            nn.ReLU(),
            nn.Conv1d(_HIDDEN, 1, 1),
        )

    def logits(self, pieces: Tensor, votes: Tensor, hints: Tensor) -> Tensor:
        embedded = self.narrow(self.words(pieces)) + self.votes(votes) + self.hints(hints)
        logits: Tensor = self.layers(embedded.T[None])[0, 0]
        return logits

    def forward(self, pieces: Tensor, votes: Tensor, hints: Tensor) -> Tensor:
        return self.logits(pieces, votes, hints).sigmoid()

    def uncertainty(self, data: Sequence[Example]) -> list[NDArray[np.float32]]:
        """Return, for each unmasked example, the probability that each token's vote is wrong."""
        found: list[NDArray[np.float32]] = []
        for at in range(0, len(data), _SENTENCES_A_STEP):
            batch = [(e.window, e.features) for e in data[at : at + _SENTENCES_A_STEP]]
            with torch.no_grad():
                uncertainty = self(**_tensors(joined(batch))).numpy()
            found += peaks([window for window, _ in batch], uncertainty)
        return found


def fit_gate(
    words: Tensor, tag_set: TagSet, phases: Sequence[Sequence[Example]], recipe: Recipe
) -> Gate:
    """Train a gate. `words` are the encoder's embeddings, which let it handle unseen words."""
    torch.manual_seed(recipe.seed)
    gate, rng = Gate(words, tag_set), random.Random(recipe.seed)
    recipe = replace(recipe, blind_sentences=0)
    epochs = [*phases[:-1], *[phases[-1]] * _EPOCHS]
    order = [example for data in epochs for example in rng.sample(data, len(data))]
    optimizer = torch.optim.AdamW(gate.parameters(), _RATE)
    size = min(_SENTENCES_A_STEP, 1 + len(order) // _FEWEST_STEPS)
    for at in range(0, len(order), size):
        batch = order[at : at + size]
        inputs = _tensors(joined([(e.window, e.shown(recipe, rng)) for e in batch]))
        wrong = inputs["votes"] != torch.from_numpy(np.concatenate([e.tags for e in batch]))
        optimizer.param_groups[0]["lr"] = _RATE * (1 - at / len(order))
        optimizer.zero_grad()
        binary_cross_entropy_with_logits(gate.logits(**inputs), wrong.float()).backward()
        optimizer.step()
    with torch.no_grad():  # store the projected embeddings, and drop the projection
        gate.words = nn.Embedding.from_pretrained(gate.narrow(words))
    gate.narrow = nn.Identity()
    return gate.eval()


def _tensors(inputs: dict[str, NDArray[np.int64]]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in inputs.items()}
