"""Fine-tuning the tagger, one set of labels after another."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from taxalink.core.scores import Score
from taxalink.models import tags
from taxalink.models.checkpoint import Checkpoint, Position
from taxalink.models.examples import Example, schedule
from taxalink.models.network import Network
from taxalink.models.recipe import Recipe
from taxalink.models.windows import Window, batches, padded
from taxalink.support.progress import progress

log = logging.getLogger(__name__)

SECONDS_BETWEEN_CHECKPOINTS = 120
_TRUSTING = 0.25  # the share of a phase in which the network knows too little to doubt a label
_PATIENCE = 3  # checks
_NOISE = 0.005  # held-out F1 scores this close are a tie, which the later state wins


@dataclass(frozen=True)
class Phase:
    name: str
    data: Sequence[Example]
    held_out: Sequence[Example]
    budget: int
    distrust: float = 0
    """The recipe's setting of that name, for labels that lack many mentions."""
    mask: int | None = None
    """The piece that hides the recipe's share of `masked_pieces`, if any are to be hidden."""


class Trainer:
    def __init__(
        self,
        network: Network,
        recipe: Recipe,
        checkpoint: Checkpoint | None = None,
        on_check: Callable[[int, float], None] = lambda number, score: None,
        *,
        every_piece: bool = False,
    ) -> None:
        """With `every_piece`, a token's later pieces learn its tag too: transformers reads them."""
        self._every_piece = every_piece
        self._device = best_device()
        self._network, self._recipe = network.to(self._device), recipe
        self._checkpoint, self._on_check = checkpoint, on_check
        self._weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
        self._best: dict[str, Tensor] = {}

    def fit(self, phases: Sequence[Phase]) -> float:
        """Train, from the checkpoint if there is one. Give the last phase's best held-out F1."""
        position, stored = (self._checkpoint and self._checkpoint.load()) or (Position(), {})
        if stored:
            log.info(
                f"Resuming at step {position.step} of the {phases[position.phase].name} labels"
            )
        for number in range(position.phase, len(phases)):
            position = position if number == position.phase else Position(number)
            self._fit(phases[number], position, stored)
            stored = {}
        return position.best_score

    def _fit(self, phase: Phase, position: Position, stored: dict[str, Tensor]) -> None:
        steps, recipe = list(schedule(phase.data, self._recipe, phase.budget)), self._recipe
        optimizer = self._optimizer(stored)
        warm_up = min(recipe.warmup_steps, len(steps) // 2)
        checks = sorted({len(steps) * n // recipe.checks for n in range(1, recipe.checks + 1)})
        first, started = position.step, time.monotonic()
        saved = started
        for step in progress(range(first, len(steps)), f"Training on {phase.name} labels"):
            if position.worse_checks >= _PATIENCE:
                break
            pace = (
                (step + 1) / warm_up
                if step < warm_up
                else (len(steps) - step) / (len(steps) - warm_up)
            )
            for group, factor in zip(
                optimizer.param_groups, (1, recipe.head_rate_factor), strict=True
            ):
                group["lr"] = recipe.learning_rate * pace * factor
            # Seeded by the step, so that a resumed run is the same as an unbroken one.
            rng = random.Random(f"{recipe.seed} {phase.name} {step}")
            torch.manual_seed(rng.getrandbits(63))
            optimizer.zero_grad()
            distrust = phase.distrust if step > _TRUSTING * len(steps) else 0
            self._loss(steps[step], rng, distrust, phase.mask).backward()
            torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
            optimizer.step()
            position.step = step + 1
            if position.step in checks and phase.held_out:
                self._check(phase, position, checks.index(position.step))
            if (now := time.monotonic()) - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                left = (now - started) / (position.step - first) * (len(steps) - position.step)
                log.info(
                    f"Step {position.step} of {len(steps)}; {left / 60:.0f} min left in this phase"
                )
                self._save(position, optimizer)
                saved = now
        self._network.load_state_dict(self._best, strict=False)

    def _loss(
        self, batch: list[Example], rng: random.Random, distrust: float, mask: int | None
    ) -> Tensor:
        share = self._recipe.masked_pieces
        windows = (e.window if mask is None else e.window.masked(mask, share, rng) for e in batch)
        shown = [(w, e.shown(self._recipe, rng)) for w, e in zip(windows, batch, strict=True)]
        rows = self._logits(shown, training=True)
        logits = torch.cat([row[e.window.heads] for row, e in zip(rows, batch, strict=True)])
        targets = self._joined([e.targets for e in batch])
        weights = self._joined([e.weights for e in batch])
        tag = cross_entropy(logits[:, : tags.END], targets[:, : tags.END], reduction="none")
        end = binary_cross_entropy_with_logits(
            logits[:, tags.END], targets[:, tags.END], reduction="none"
        )
        inside = targets[:, tags.OUTSIDE] < 1
        if distrust:  # the gradient of generalised cross entropy (Zhang and Sabuncu, 2018)
            is_gold = self._joined([np.full_like(e.weights, e.is_gold) for e in batch]).bool()
            weights = weights * torch.where(inside | is_gold, 1, (-distrust * tag.detach()).exp())
        losses = (tag + end * inside) * weights
        if self._every_piece:
            losses = torch.cat([losses, self._continuation_losses(batch, rows)])
        return losses.mean()

    def _continuation_losses(self, batch: list[Example], rows: Tensor) -> Tensor:
        pieces, targets, weights = zip(*(e.continuations() for e in batch), strict=True)
        logits = torch.cat([row[at, : tags.END] for row, at in zip(rows, pieces, strict=True)])
        losses = cross_entropy(logits, self._joined(targets), reduction="none")
        return losses * self._joined(weights)

    def _joined(self, arrays: Sequence[NDArray[np.float32]]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(self._device)

    def _logits(self, batch: list[tuple[Window, NDArray[np.int64]]], *, training: bool) -> Tensor:
        """Return, for each window, a row of logits for each piece."""
        tensors = {name: torch.from_numpy(x).to(self._device) for name, x in padded(batch).items()}
        with torch.autocast(self._device.type, torch.bfloat16, enabled=has_bfloat16(self._device)):
            logits: Tensor = self._network.train(training)(**tensors).float()
        return logits

    def _check(self, phase: Phase, position: Position, number: int) -> None:
        score = self._score(phase.held_out)
        log.info(f"F1 on the held-out {phase.name} labels: {score:.4f}")
        if score >= position.best_score - _NOISE:
            position.best_score, position.worse_checks = max(score, position.best_score), 0
            self._best = {name: w.detach().clone() for name, w in self._weights.items()}
        else:
            position.worse_checks += 1
        self._on_check(number, score)

    def _score(self, held_out: Sequence[Example]) -> float:
        """Return the held-out F1, with rare names masked as in training to imitate unseen names."""
        recipe, rng = replace(self._recipe, blind_sentences=0), random.Random(0)
        read = [e for e in held_out if not (e.routine and recipe.use_votes)]
        skipped = [e.tags[e.window.heads] for e in held_out if e.routine and recipe.use_votes]
        wanted, found = [*skipped], [*skipped]
        for group in batches([len(e.window.pieces) for e in read], 2048):
            batch = [(read[at].window, read[at].shown(recipe, rng)) for at in group]
            with torch.no_grad():
                rows = self._logits(batch, training=False)
            for at, (window, shown), row in zip(group, batch, rows, strict=True):
                votes, _, ends = shown[:, window.heads]
                odds = row[window.heads].cpu().numpy()
                tagged = odds[:, : tags.END].argmax(axis=1)
                if recipe.use_votes:
                    for stretch in list(tags.corrections(votes, ends, odds, recipe.margin)):
                        votes[stretch] = tagged[stretch]
                wanted.append(read[at].tags[window.heads])
                found.append(votes if recipe.use_votes else tagged)
        return Score.of(*(set(tags.runs(np.concatenate(rows))) for rows in (wanted, found))).f1

    def _optimizer(self, stored: dict[str, Tensor]) -> torch.optim.AdamW:
        """Return a fresh optimiser or, when resuming, the checkpoint's. Restore the weights too."""

        def part(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): t for k, t in stored.items() if k.startswith(prefix)}

        self._network.load_state_dict(part("now/"), strict=False)
        self._best = part("best/")
        groups = [
            {"params": [w for name, w in self._weights.items() if name.startswith("head.") == head]}
            for head in (False, True)
        ]
        recipe = self._recipe
        optimizer = torch.optim.AdamW(
            groups, eps=recipe.adam_epsilon, weight_decay=recipe.weight_decay, fused=True
        )
        for name, weights in self._weights.items():
            if state := part(f"adam/{name}/"):
                optimizer.state[weights] = {key: t.to(self._device) for key, t in state.items()}
        return optimizer

    def _save(self, position: Position, optimizer: torch.optim.AdamW) -> None:
        if self._checkpoint:
            tensors: dict[str, Tensor] = {f"best/{name}": t for name, t in self._best.items()}
            for name, weights in self._weights.items():
                tensors[f"now/{name}"] = weights
                state = optimizer.state.get(weights, {})
                tensors |= {f"adam/{name}/{key}": t for key, t in state.items()}
            self._checkpoint.save(position, tensors)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware supports bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
