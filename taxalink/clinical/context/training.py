"""Fitting the context model, from random weights or from those of another one."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from taxalink.clinical.context.hashing import Features
from taxalink.clinical.context.model import ContextModel, Floats, damping, rows_of
from taxalink.clinical.context.verdict import ASSERTIONS, STATUSES
from taxalink.support.progress import progress

_NETWORKS, _VECTOR, _HIDDEN, _BATCH = 3, 32, 96, 64
# Features are left out at random, so that none is relied on. The votes are seldom left out.
_DROPPED_FEATURES, _DROPPED_VOTES = 0.35, 0.05
# Each sum of vectors is moved by this share of its length, in the direction that most misleads the
# network, as in adversarial training (Miyato et al., 2017).
_PERTURBATION = 0.1
_VECTOR_RATE, _LAYER_RATE = 0.02, 2e-3


class Example(NamedTuple):
    note: str
    features: Features
    target: Floats
    """The probability of each pair of an assertion and a status."""
    weight: float = 1.0


@dataclass(frozen=True)
class Schedule:
    epochs: int = 8
    fewest_notes: int = 4
    """A new feature is learned only if so many notes have it."""
    rate: float = 1.0
    """A factor on the learning rates."""


def table_of(assertion: str, status: str) -> Floats:
    """Return the target that is sure of these values."""
    return np.outer(
        [each == assertion for each in ASSERTIONS], [each == status for each in STATUSES]
    ).astype(np.float32)


def fit(
    examples: Sequence[Example], schedule: Schedule, start: ContextModel | None = None
) -> ContextModel:
    """Return a model that has learned the examples, and has the features of `start` too."""
    by_note = defaultdict[str, set[int]](set)
    for example in examples:
        by_note[example.note].update(example.features.origins)
    counts = Counter(chain(*by_note.values()))
    frequent = np.array([h for h in counts if counts[h] >= schedule.fewest_notes], np.uint32)
    hashes = np.union1d(frequent, start.hashes if start else frequent)
    is_vote = np.isin(hashes, list({each for e in examples for each in e.features.votes}))
    dropped = torch.from_numpy(np.where(is_vote, _DROPPED_VOTES, _DROPPED_FEATURES)).float()
    rows = [torch.from_numpy(rows_of(example.features, hashes)[0]) for example in examples]
    networks = []
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # more only wait for each other, on steps so small
    for seed in range(_NETWORKS):
        torch.manual_seed(seed)
        networks.append(network := _Network(dropped))
        if start:
            network.start_from(start, seed, np.isin(hashes, start.hashes))
        _train(network, rows, examples, schedule, random.Random(seed))
    torch.set_num_threads(threads)
    vectors = np.stack([each.vectors.weight.detach().numpy() for each in networks], axis=1)
    scale = np.abs(vectors).max(axis=0) / 127
    return ContextModel(
        hashes,
        (vectors / scale).round().astype(np.int8),
        scale,
        np.stack([_matrix(each.hidden) for each in networks]),
        np.stack([_matrix(each.output) for each in networks]),
    )


def calibrated(model: ContextModel, temperature: float) -> ContextModel:
    """Return the model with its logits divided by a temperature, which makes it less sure."""
    return replace(model, output=model.output / np.float32(temperature))


class _Network(nn.Module):
    def __init__(self, dropped: Tensor) -> None:
        super().__init__()
        self._dropped = dropped
        self.vectors = nn.EmbeddingBag(len(dropped), _VECTOR, mode="sum", sparse=True)
        nn.init.normal_(self.vectors.weight, std=0.02)
        self.hidden = nn.Linear(_VECTOR, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, len(ASSERTIONS) * len(STATUSES))

    @torch.no_grad()
    def start_from(self, model: ContextModel, number: int, known: np.ndarray) -> None:
        self.vectors.weight.zero_()
        vectors = model.vectors[:, number] * model.scale[number]
        self.vectors.weight[torch.from_numpy(known)] = torch.from_numpy(vectors)
        for layer, stored in ((self.hidden, model.hidden), (self.output, model.output)):
            layer.weight.copy_(torch.from_numpy(stored[number, :-1].T))
            layer.bias.copy_(torch.from_numpy(stored[number, -1]))

    def sums(self, batch: Sequence[Tensor]) -> Tensor:
        rows = torch.cat(list(batch))
        offsets = torch.tensor([0, *accumulate(map(len, batch[:-1]))])
        kept = 1 - self._dropped[rows]
        sums: Tensor = self.vectors(rows, offsets, torch.bernoulli(kept) / kept)
        return sums * torch.tensor([[damping(len(each))] for each in batch])

    def loss(self, sums: Tensor, targets: Tensor) -> Tensor:
        logits: Tensor = self.output(self.hidden(sums).relu())
        return -(logits.log_softmax(dim=1) * targets).sum()


def _train(
    network: _Network,
    rows: Sequence[Tensor],
    examples: Sequence[Example],
    schedule: Schedule,
    rng: random.Random,
) -> None:
    targets = torch.from_numpy(np.stack([e.weight * e.target.ravel() for e in examples]))
    layers = [*network.hidden.parameters(), *network.output.parameters()]
    optimizers = (
        torch.optim.Adagrad(
            [network.vectors.weight], _VECTOR_RATE * schedule.rate, initial_accumulator_value=0.01
        ),
        torch.optim.AdamW(layers, _LAYER_RATE * schedule.rate, weight_decay=0.05),
    )
    order = [at for _ in range(schedule.epochs) for at in rng.sample(range(len(rows)), len(rows))]
    batches = [order[at : at + _BATCH] for at in range(0, len(order), _BATCH)]
    decays = [torch.optim.lr_scheduler.LinearLR(o, 1, 0.05, len(batches)) for o in optimizers]
    for batch in progress(batches, "Learning context"):
        network.zero_grad()
        sums = network.sums([rows[at] for at in batch])
        (slope,) = torch.autograd.grad(network.loss(sums, targets[batch]), sums)
        step = _PERTURBATION * sums.detach().norm(dim=1, keepdim=True) * normalize(slope)
        network.loss(sums + step, targets[batch]).backward()
        with torch.sparse.check_sparse_tensor_invariants(enable=False):
            for optimizer, decay in zip(optimizers, decays, strict=True):
                optimizer.step()
                decay.step()


def _matrix(layer: nn.Linear) -> Floats:
    return torch.cat([layer.weight.T, layer.bias[None]]).detach().numpy()
